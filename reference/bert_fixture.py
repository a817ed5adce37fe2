"""Writes a tiny random BERT for tests, and the states that transformers gives for it and MiniLM.

    python reference/bert_fixture.py

Given a model and a file, writes all of that model's states there instead.
"""

import json
import string
import sys
from pathlib import Path

import torch
from safetensors.torch import save_file
from transformers import AutoModel, AutoTokenizer, BertConfig, BertModel

FIXTURES = Path(__file__).parent.parent / "crates/models/tests/fixtures"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
SENTENCES = [
    "The river floods the lower town nearly every spring.",
    "It doesn't last.",
    (
        "Zoë's café, opened in 1987, stands on the only hill (42 m) between the harbour and the "
        "railway, and takes in whoever has been washed out."
    ),
    "History",
    "The sign reads 河流 ☃.",
]


def write_tiny(folder: Path) -> None:
    """In the oldest layout that we read: vocab.txt, a task's prefix, gamma and beta."""
    characters = string.ascii_lowercase + string.digits
    common = "the of and in to is was it on for as by with that at from".split()  # noqa: SIM905
    endings = [*characters, "ed", "er", "ing", "ion", "ly"]
    pieces = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *".,'()",
        *characters,
        *common,
    ]
    pieces += [f"##{ending}" for ending in endings]
    sizes = {
        "vocab_size": len(pieces),
        "hidden_size": 16,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "intermediate_size": 24,
        "max_position_embeddings": 128,
    }
    torch.manual_seed(0)
    weights = {}
    for name, value in BertModel(BertConfig.from_dict(sizes)).named_parameters():
        stored = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta")
        # Far larger than BERT's initial weights, so that a mistake in any of them shows.
        weights[f"bert.{stored}"] = 0.25 * torch.randn_like(value) + ("gamma" in stored)
    folder.mkdir(parents=True, exist_ok=True)
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    (folder / "vocab.txt").write_text("\n".join(pieces) + "\n")
    (folder / "config.json").write_text(json.dumps({"model_type": "bert"} | sizes, indent=2) + "\n")


def write_states(model: str, path: Path, step: int) -> None:
    """Every `step`th value of each sentence's [CLS] states, layer after layer, from one batch."""
    batch = AutoTokenizer.from_pretrained(model)(SENTENCES, padding=True, return_tensors="pt")
    with torch.no_grad():
        layers = AutoModel.from_pretrained(model)(**batch, output_hidden_states=True).hidden_states
    states = torch.cat([layer[:, 0] for layer in layers], dim=1)[:, ::step]
    lines = [
        json.dumps({"text": text, "step": step, "states": [round(x, 6) for x in row]})
        for text, row in zip(SENTENCES, states.tolist(), strict=True)
    ]
    path.write_text("\n".join(lines) + "\n")


def main() -> None:
    if len(sys.argv) == 3:
        write_states(sys.argv[1], Path(sys.argv[2]), 1)
        return
    write_tiny(FIXTURES / "tiny-bert")
    write_states(str(FIXTURES / "tiny-bert"), FIXTURES / "tiny-bert.jsonl", 1)
    write_states(MINILM, FIXTURES / "minilm.jsonl", 29)


if __name__ == "__main__":
    main()
