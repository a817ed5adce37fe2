#!/usr/bin/env python3
"""bert-tuned and cross-segment as a user of transformers and peft would write them: the speed peer.

    transformer_peer.py CORPUS_DIR --model bert-tuned|cross-segment --bert NAME_OR_FOLDER
                        [--device cpu|cuda] [--docs N] [--precision f32|bf16]

It reads the same files and prints the same figures as peer.py. A batch is padded to its longest
sequence, attention is PyTorch's own, and the optimiser is the fused AdamW. cross-segment's cohesion
features are left out, so the peer has a little less to do than dsgseg.
"""

import time
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import peer
import torch
import torch.nn.functional as F
from peft import LoraConfig, get_peft_model
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence, pad_sequence, unpack_sequence
from transformers import AutoModel, AutoTokenizer, PreTrainedTokenizerBase, logging

Tokens = list[int]


@dataclass
class Chunk:
    """A document, or a part of a long one. Each sentence has [CLS] and [SEP] around it."""

    sentences: list[Tokens]
    boundary_after: peer.Array


def padded(sequences: list[Tokens], device: torch.device) -> dict[str, Tensor]:
    ids = pad_sequence([torch.tensor(ids) for ids in sequences], batch_first=True)
    mask = torch.arange(ids.shape[1]) < torch.tensor([len(ids) for ids in sequences])[:, None]
    return {"input_ids": ids.to(device), "attention_mask": mask.to(device)}


class BertTuned(nn.Module):
    """A trained mix of each sentence's [CLS] states in all the layers."""

    batch_size, max_sentences, max_words = 3, 60, 40
    hidden, dropout, both_sides, clip_norm = 256, 0.0, False, None

    def __init__(self, checkpoint: str) -> None:
        super().__init__()
        self.bert = AutoModel.from_pretrained(checkpoint, add_pooling_layer=False)
        self.mix = nn.Parameter(torch.zeros(self.bert.config.num_hidden_layers + 1))
        self.width = self.bert.config.hidden_size

    def forward(self, batch: list[Chunk]) -> Tensor:
        inputs = padded([ids for chunk in batch for ids in chunk.sentences], self.mix.device)
        layers = self.bert(**inputs, output_hidden_states=True).hidden_states
        return torch.stack([states[:, 0] for states in layers], -1) @ self.mix.softmax(0)


class CrossSegment(nn.Module):
    """Three layers with LoRA, over windows of whole sentences."""

    batch_size, max_sentences, max_words = 4, 200, None
    hidden, dropout, both_sides, clip_norm = 128, 0.1, True, 1.0
    window, sentence_tokens, width = 192, 64, 96 + 128

    def __init__(self, checkpoint: str) -> None:
        super().__init__()
        bert = AutoModel.from_pretrained(checkpoint, add_pooling_layer=False)
        del bert.encoder.layer[3:]
        lora = LoraConfig(r=32, lora_alpha=32, target_modules="all-linear", bias="all")
        self.bert = get_peft_model(bert, lora)
        for module in self.bert.modules():
            if isinstance(module, nn.LayerNorm):
                module.requires_grad_()
        self.summary = nn.Linear(2 * bert.config.hidden_size, 96)
        self.pieces = nn.Linear(bert.config.hidden_size, 128)

    def forward(self, batch: list[Chunk]) -> Tensor:
        windows: list[Tokens] = []
        # Each sentence's window, and the places of its word pieces there.
        spans: list[tuple[int, range]] = []
        for chunk in batch:
            windows.append([])
            for sentence in chunk.sentences:
                ids = sentence[:-1][: self.sentence_tokens]
                if len(windows[-1]) + len(ids) > self.window:
                    windows.append([])
                start = len(windows[-1])
                spans.append((len(windows) - 1, range(start + 1, start + len(ids))))
                windows[-1] += ids
        device = self.pieces.weight.device
        states = self.bert(**padded(windows, device)).last_hidden_state
        size, tokens = states.shape[1], states.flatten(0, 1)
        rows = torch.tensor([window * size + place for window, span in spans for place in span])
        starts = torch.tensor([0] + [len(span) for _, span in spans[:-1]]).cumsum(0)
        rows, starts = rows.to(device), starts.to(device)
        means = F.embedding_bag(rows, tokens, starts, mode="mean")
        summary = self.summary(torch.cat([tokens[rows[starts]], means], 1)).tanh()
        pooled = F.embedding_bag(rows, self.pieces(tokens).relu(), starts, mode="max")
        return torch.cat([summary, pooled], 1)


class Segmenter(nn.Module):
    """Two logits for the gap after every sentence but each chunk's last."""

    def __init__(self, encoder: BertTuned | CrossSegment) -> None:
        super().__init__()
        self.encoder, self.dropout = encoder, nn.Dropout(encoder.dropout)
        self.lstm = nn.LSTM(
            encoder.width, encoder.hidden, 2, dropout=encoder.dropout, bidirectional=True
        )
        self.output = nn.Linear((4 if encoder.both_sides else 2) * encoder.hidden, 2)

    def forward(self, batch: list[Chunk]) -> Tensor:
        rows = self.dropout(self.encoder(batch)).split([len(chunk.sentences) for chunk in batch])
        chunks = unpack_sequence(self.lstm(pack_sequence(rows, enforce_sorted=False))[0])
        gaps = torch.cat([states[:-1] for states in chunks])
        if self.encoder.both_sides:
            gaps = torch.cat([gaps, torch.cat([states[1:] for states in chunks])], 1)
        logits: Tensor = self.output(gaps)
        return logits


def first_words(sentence: str, limit: int | None) -> str:
    cut = limit and next(islice(peer.WORD.finditer(sentence), limit, None), None)
    return sentence[: cut.start()] if cut else sentence


def read_chunks(
    path: Path, tokenizer: PreTrainedTokenizerBase, encoder: BertTuned | CrossSegment
) -> list[Chunk]:
    """Neighbouring chunks share one sentence, so that each gap lies in one of them."""
    sections = peer.read_sections(path)
    text = [first_words(line, encoder.max_words) for section in sections for line in section]
    if len(text) < 2:
        return []
    sentences, ends = tokenizer(text, truncation=True)["input_ids"], peer.boundaries(sections)
    step = encoder.max_sentences - 1
    return [
        Chunk(sentences[start : start + step + 1], np.array(ends[start : start + step]))
        for start in range(0, len(ends), step)
    ]


def main() -> None:
    parser = peer.argument_parser(__doc__)
    parser.add_argument("--model", choices=["bert-tuned", "cross-segment"], required=True)
    parser.add_argument("--bert", required=True)
    args = parser.parse_args()
    logging.set_verbosity_error()  # type: ignore[no-untyped-call,unused-ignore]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call,unused-ignore]

    encoder = BertTuned(args.bert) if args.model == "bert-tuned" else CrossSegment(args.bert)
    tokenizer = AutoTokenizer.from_pretrained(args.bert)
    started = time.perf_counter()
    paths = peer.first_files(args.corpus, args.docs)
    chunks = [chunk for path in paths for chunk in read_chunks(path, tokenizer, encoder)]
    prepare = len(paths) / (time.perf_counter() - started)

    model = Segmenter(encoder).to(args.device)
    batches = peer.batched(chunks, encoder.batch_size)
    peer.measure(args, model, model, batches, len(paths), prepare, encoder.clip_norm)


if __name__ == "__main__":
    main()
