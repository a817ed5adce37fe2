#!/usr/bin/env python3
"""Writes PyTorch's weights, logits and gradients for dsgseg-train's tests to compare with.

    model_fixture.py crates/train/tests/pytorch       the small committed fixtures
    model_fixture.py DIR --corpus WIKI_FOLDER         dsg-seg and textseg at full size

Point DSGSEG_REFERENCE at the second kind of folder and run the ignored tests.
"""

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
import peer
import torch
import torch.nn.functional as F
from encoders import CountEncoder, ReadoutEncoder, TreeEncoder
from safetensors.torch import save_file
from torch import Tensor, nn

# Documents of unequal length, with repeated words, repeated sentences and a two-word sentence.
DOCUMENTS = [
    "the river runs to the sea,the sea is salt|bees make honey and bees make wax,wax melts",
    (
        "rain falls on the river and the river floods the low fields,the fields dry|honey is sweet,"
        "honey is sweet,a hive holds many bees|salt salt salt,ships cross the sea in the rain"
    ),
    "ships carry salt|wax seals a letter,the letter goes by sea",
]

Read = Callable[[Tensor], Tensor]


def exported(model: peer.Segmenter, read: Read) -> dict[str, Tensor]:
    """What `read` takes from each parameter, under dsgseg's names and in its layout."""
    tensors: dict[str, Tensor] = {}

    def side_by_side(name: str, parts: list[Tensor]) -> None:
        tensors[name] = torch.cat([read(p).reshape(len(p), -1).t() for p in parts], 1).contiguous()

    def linear(name: str, *layers: nn.Module) -> None:
        for part in ("weight", "bias"):
            side_by_side(f"{name}.{part}", [layer.get_parameter(part) for layer in layers])

    def lstm(name: str, module: nn.LSTM) -> None:
        for layer in range(module.num_layers):
            for ours, theirs in (("input", "ih"), ("hidden", "hh")):
                for part in ("weight", "bias"):
                    names = [f"{part}_{theirs}_l{layer}{suffix}" for suffix in ("", "_reverse")]
                    side_by_side(
                        f"{name}.{layer}.{ours}.{part}", [*map(module.get_parameter, names)]
                    )

    encoder: nn.Module = model.encoder
    if isinstance(encoder, peer.GatedGraph):
        linear("graph.encode", encoder.layer["encode"])
        linear("graph.message", *(encoder.layer[f"w_{gate}"] for gate in "zrh"))
        linear("graph.state", *(encoder.layer[f"u_{gate}"] for gate in "zrh"))
    if isinstance(encoder, ReadoutEncoder):
        linear("readout.gate", encoder.gate)
        linear("readout.value", encoder.value)
    if isinstance(encoder, peer.SequenceEncoder):
        lstm("lstm", encoder.lstm)
    if isinstance(encoder, TreeEncoder):
        linear("tree.leaf", encoder.leaf)
        linear("tree.merge", encoder.merge)
        side_by_side("tree.attention", [encoder.attention.weight])
        side_by_side("tree.query", [encoder.query.weight])
    lstm("head.lstm", model.lstm)
    linear("head.output", model.output)
    return tensors


def build(name: str, dim: int, hidden: int, frequent: list[str]) -> peer.Segmenter:
    model = peer.Segmenter("textseg" if name == "textseg" else "dense", dim, hidden)
    if name == "no-sentnode":
        model.add_module("encoder", ReadoutEncoder(dim))
    elif name == "freq-sr":
        model.add_module("encoder", CountEncoder(frequent[: dim - 2]))
    elif name.startswith("tree-sr-"):
        model.add_module("encoder", TreeEncoder(dim, 3, name.removeprefix("tree-sr-"), 7))
    return model.eval()


def gradient(parameter: Tensor) -> Tensor:
    assert parameter.grad is not None
    return parameter.grad


def write(path: Path, name: str, batch: list[peer.Example], dim: int, hidden: int) -> None:
    torch.manual_seed(0)
    texts = [[[e.graph.words[w] for w in s] for s in e.graph.sentences] for e in batch]
    counts = Counter(word for text in texts for sentence in text for word in sentence)
    vectors = torch.randn(len(counts), dim) * 3 / dim**0.5
    model = build(name, dim, hidden, sorted(counts, key=lambda word: (-counts[word], word)))
    with torch.no_grad():
        # Larger weights than at the start of training, so that every layer moves the logits.
        for parameter in model.parameters():
            parameter.mul_(2)
    logits = model(batch, vectors)
    loss = F.cross_entropy(
        logits, torch.from_numpy(np.concatenate([e.boundary_after for e in batch]))
    )
    torch.autograd.backward(loss)

    tensors = {"vectors": vectors, "logits": logits.detach(), "loss": loss.detach().reshape(1, 1)}
    for prefix, read in (("weight", Tensor.detach), ("gradient", gradient)):
        tensors |= {f"{prefix}/{key}": value for key, value in exported(model, read).items()}
    sizes = dict.fromkeys(["vectors.width", "graph.width", "tree.width"], dim)
    sizes |= {"head.hidden": hidden, "lstm.hidden": hidden, "counts.vocabulary": dim - 2}
    about = {
        "model": name,
        "settings": sizes | {"tree.attention": 3, "tree.max_words": 7},
        "words": list(counts),
        "documents": [
            {
                "sentences": [" ".join(s) for s in text],
                "gaps": e.boundary_after.astype(bool).tolist(),
            }
            for text, e in zip(texts, batch, strict=True)
        ],
    }
    save_file(tensors, path, {"about": json.dumps(about)})


def own_documents() -> list[peer.Example]:
    with tempfile.TemporaryDirectory() as folder:
        for number, document in enumerate(DOCUMENTS):
            sections = ("|" + document).replace(",", "\n").replace("|", "\n========,2,Part.\n")
            Path(folder, str(number)).write_text("========,1,preface." + sections, encoding="utf-8")
        return peer.load(Path(folder), len(DOCUMENTS))[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("out", type=Path)
    parser.add_argument("--corpus", type=Path)
    args = parser.parse_args()
    names = ["dsg-seg", "textseg"]
    if args.corpus:
        batch, dim, hidden = peer.load(args.corpus, 8)[0], 300, 256
    else:
        batch, dim, hidden = own_documents(), 7, 4
        names += ["no-sentnode", "freq-sr", "tree-sr-left", "tree-sr-right", "tree-sr-balanced"]
    args.out.mkdir(parents=True, exist_ok=True)
    for name in names:
        write(args.out / f"{name}.safetensors", name, batch, dim, hidden)


if __name__ == "__main__":
    main()
