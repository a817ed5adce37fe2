"""Writes tiny random checkpoints, and the states that transformers gives for them and real ones.

    python reference/bert_fixture.py

Given a model and a file, writes all of that model's states there instead.
"""

import json
import shutil
import string
import sys
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForMaskedLM,
    AutoTokenizer,
    BertConfig,
    BertModel,
)

FIXTURES = Path(__file__).parent.parent / "crates/models/tests/fixtures"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
REAL = {
    "distilroberta": "distilbert/distilroberta-base",
    "xlm-roberta": "FacebookAI/xlm-roberta-base",
    "distilbert": "distilbert/distilbert-base-uncased",
    "modernbert": "answerdotai/ModernBERT-base",
}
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
# It has more tokens than ModernBERT's local attention reaches.
LONG = " ".join(SENTENCES * 2)
SPECIAL = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
SIZES = {
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 24,
    "max_position_embeddings": 160,
}
MODERN = SIZES | {
    "num_hidden_layers": 4,
    "local_attention": 8,
    "pad_token_id": 1,
    "bos_token_id": 0,
    "cls_token_id": 0,
    "eos_token_id": 2,
    "sep_token_id": 2,
}


def write_tiny_bert(folder: Path) -> None:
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


def byte_pairs() -> Tokenizer:
    """A tokenizer of RoBERTa's kind, with only the bytes that the sentences need and few merges."""
    split = pre_tokenizers.ByteLevel(add_prefix_space=False)
    alphabet = sorted({byte for word, _ in split.pre_tokenize_str(LONG) for byte in word})
    merges = [("h", "e"), ("Ġ", "t"), ("Ġt", "he"), ("e", "r"), ("i", "n")]
    pieces = SPECIAL + alphabet + [left + right for left, right in merges]
    tokenizer = Tokenizer(models.BPE({piece: n for n, piece in enumerate(pieces)}, merges))
    tokenizer.pre_tokenizer = split
    return tokenizer


def unigrams() -> Tokenizer:
    """A tokenizer of XLM-R's kind."""
    pieces = [*SPECIAL, "▁", "▁the", "er", "in", *string.ascii_lowercase, *".,"]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], 3, False))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    return tokenizer


def write_tiny(
    folder: Path, kind: str, tokenizer: Tokenizer | None, sizes: dict[str, Any], shard: str = "1GB"
) -> None:
    """A masked language model, as transformers saves it. With no tokenizer, it gets tiny BERT's."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    if tokenizer is None:
        vocabulary = Path(shutil.copy(FIXTURES / "tiny-bert/vocab.txt", folder))
        pieces = len(vocabulary.read_text().splitlines())
    else:
        tokenizer.add_special_tokens(SPECIAL)
        tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
        tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
        pieces = tokenizer.get_vocab_size()
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, vocab_size=pieces, **sizes)
    model = AutoModelForMaskedLM.from_config(config)  # type: ignore[no-untyped-call]
    for name, value in model.named_parameters():
        is_scale = "norm.weight" in name.lower()
        value.data = 0.25 * torch.randn_like(value) + is_scale
    model.save_pretrained(folder, max_shard_size=shard)


def write_states(model: str, path: Path, step: int, sentences: list[str]) -> None:
    """Every `step`th value of each sentence's [CLS] states, layer after layer, from one batch."""
    own_tokenizer = Path(model) / "tokenizer.json"
    if own_tokenizer.is_file():
        # AutoTokenizer would replace parts of a tiny tokenizer by those of the real model's.
        tokenizer = Tokenizer.from_file(str(own_tokenizer))
        tokenizer.enable_padding(pad_id=tokenizer.token_to_id("<pad>") or 0)
        encodings = tokenizer.encode_batch(sentences)
        ids = torch.tensor([encoding.ids for encoding in encodings])
        mask = torch.tensor([encoding.attention_mask for encoding in encodings])
    else:
        batch = AutoTokenizer.from_pretrained(model)(sentences, padding=True, return_tensors="pt")
        ids, mask = batch["input_ids"], batch["attention_mask"]
    with torch.no_grad():
        output = AutoModel.from_pretrained(model)(ids, mask, output_hidden_states=True)
    # For ModernBERT, the last state is the one after the final norm.
    layers = [*output.hidden_states[:-1], output.last_hidden_state]
    states = torch.cat([layer[:, 0] for layer in layers], dim=1)[:, ::step]
    lines = [
        json.dumps({"text": text, "step": step, "states": [round(x, 6) for x in row]})
        for text, row in zip(sentences, states.tolist(), strict=True)
    ]
    path.write_text("\n".join(lines) + "\n")


def main() -> None:
    if len(sys.argv) == 3:
        write_states(sys.argv[1], Path(sys.argv[2]), 1, SENTENCES)
        return
    write_tiny_bert(FIXTURES / "tiny-bert")
    roberta = SIZES | {"type_vocab_size": 1, "layer_norm_eps": 1e-5}
    write_tiny(FIXTURES / "tiny-roberta", "roberta", byte_pairs(), roberta, shard="20KB")
    write_tiny(FIXTURES / "tiny-xlm-roberta", "xlm-roberta", unigrams(), roberta)
    distilbert = {"dim": 16, "n_layers": 2, "n_heads": 2, "hidden_dim": 24}
    distilbert["max_position_embeddings"] = 160
    write_tiny(FIXTURES / "tiny-distilbert", "distilbert", None, distilbert)
    write_tiny(FIXTURES / "tiny-modernbert", "modernbert", byte_pairs(), MODERN)

    # This one has every optional bias, and describes its layers as older versions did.
    older = {"global_attn_every_n_layers": 2, "global_rope_theta": 50.0, "local_rope_theta": 5.0}
    biases = {"norm_bias": True, "attention_bias": True, "mlp_bias": True, "num_hidden_layers": 3}
    folder = FIXTURES / "tiny-modernbert-biased"
    write_tiny(folder, "modernbert", byte_pairs(), MODERN | biases)
    config = json.loads((folder / "config.json").read_text())
    del config["layer_types"], config["rope_parameters"]
    (folder / "config.json").write_text(json.dumps(config | older, indent=2) + "\n")

    for folder in sorted(FIXTURES.glob("tiny-*/")):
        write_states(str(folder), FIXTURES / f"{folder.name}.jsonl", 1, SENTENCES)
    write_states(MINILM, FIXTURES / "minilm.jsonl", 29, SENTENCES)
    for name, model in REAL.items():
        write_states(model, FIXTURES / f"{name}.jsonl", 97, [*SENTENCES, LONG])


if __name__ == "__main__":
    main()
