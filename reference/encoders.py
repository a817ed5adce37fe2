"""The encoders that peer.py lacks, written one sentence at a time so that they are easy to check."""

import torch
from peer import Example, GatedGraph, positive_pmi
from torch import Tensor, nn


class TreeEncoder(nn.Module):
    """A recursive binary Tree-LSTM with attention over all its nodes."""

    def __init__(self, dim: int, attention: int, shape: str, max_words: int) -> None:
        super().__init__()
        self.shape, self.max_words = shape, max_words
        self.leaf, self.merge = nn.Linear(dim, 2 * dim), nn.Linear(2 * dim, 5 * dim)
        self.attention = nn.Linear(dim, attention, bias=False)
        self.query = nn.Linear(attention, 1, bias=False)

    def grow(self, words: Tensor, states: list[Tensor]) -> tuple[Tensor, Tensor]:
        count = len(words)
        if count == 1:
            h, c = self.leaf(words[0]).chunk(2)
        else:
            balanced = 1 << (count - 1).bit_length() - 1
            split = {"left": count - 1, "right": 1, "balanced": balanced}[self.shape]
            (h1, c1), (h2, c2) = self.grow(words[:split], states), self.grow(words[split:], states)
            i, f1, f2, g, o = self.merge(torch.cat([h1, h2])).chunk(5)
            c = i.sigmoid() * g.tanh() + (f1 + 1).sigmoid() * c1 + (f2 + 1).sigmoid() * c2
            h = o.sigmoid() * c.tanh()
        states.append(h)
        return h, c

    def forward(self, batch: list[Example], vectors: Tensor) -> Tensor:
        rows = []
        for example in batch:
            for sentence in example.graph.sentences:
                nodes: list[Tensor] = []
                self.grow(vectors[example.word_ids[sentence[: self.max_words]]], nodes)
                states = torch.stack(nodes)
                scores = self.query(self.attention(states).tanh())
                rows.append((scores.softmax(0) * states).sum(0))
        return torch.stack(rows)


class ReadoutEncoder(GatedGraph):
    """-SENTNODE: a dense word graph for each sentence, then the gated readout."""

    def __init__(self, dim: int) -> None:
        super().__init__(dim)
        self.gate, self.value = nn.Linear(dim, 1), nn.Linear(dim, dim)

    def forward(self, batch: list[Example], vectors: Tensor) -> Tensor:
        rows = []
        for example in batch:
            for sentence in example.graph.sentences:
                words = sorted(set(sentence))
                edges = torch.zeros(len(words), len(words))
                for (a, b), pmi in positive_pmi([[words.index(w) for w in sentence]], 3).items():
                    edges[a, b] = edges[b, a] = pmi
                scale = edges.sum(1).rsqrt().nan_to_num(posinf=0.0)
                state = self.encode(vectors[example.word_ids[words]])
                for _ in range(self.steps):
                    state = self.update((scale[:, None] * edges * scale) @ state, state)
                gated = self.gate(state).sigmoid() * self.value(state).tanh()
                rows.append(gated.mean(0) + gated.amax(0))
        return torch.stack(rows)


class CountEncoder(nn.Module):
    """Dense counts of the given words, then UNK and PAD."""

    def __init__(self, vocabulary: list[str]) -> None:
        super().__init__()
        self.columns = {word: column for column, word in enumerate(vocabulary)}

    def forward(self, batch: list[Example], vectors: Tensor) -> Tensor:
        sentences = [[e.graph.words[w] for w in s] for e in batch for s in e.graph.sentences]
        counts = torch.zeros(len(sentences), len(self.columns) + 2)
        for row, words in enumerate(sentences):
            for word in words:
                counts[row, self.columns.get(word, len(self.columns))] += 1
        return counts
