#!/usr/bin/env python3
"""MiniLM's sentence vectors by sentence-transformers or ONNX Runtime: dsg-deep's speed peers.

    sentence_peer.py SENTENCES.json --runtime NAME --max-tokens N --threads N

It prints the seconds from the sentences to their vectors, with the model loaded and warm.
python/requirements.txt has what it needs. Each runtime is imported only if it is used, so that the
other's memory does not count.
"""

import argparse
import json
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Encoder = Callable[[list[str]], Vectors]

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
EXPORTED = "Xenova/all-MiniLM-L6-v2"
# On Zen 5 this was the fastest of 2 to 64 for ONNX Runtime, and of 16 to 128 for PyTorch.
BATCH = 16


def sentence_transformers(dtype: str, max_tokens: int, threads: int) -> Encoder:
    """It sorts the sentences by length itself."""
    import torch
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(threads)
    model = SentenceTransformer(MINILM, device="cpu", model_kwargs={"dtype": dtype})
    model.max_seq_length = max_tokens
    return lambda sentences: np.asarray(model.encode(sentences, batch_size=BATCH), np.float32)


def onnx_runtime(file: str, max_tokens: int, threads: int) -> Encoder:
    """Each thread takes whole batches, as in dsgseg, so that none waits for another."""
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(EXPORTED, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(max_tokens)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(EXPORTED, f"onnx/{file}"), options)

    def mean_states(batch: list[list[int]]) -> Vectors:
        lengths = np.array([len(ids) for ids in batch])[:, None]
        mask = np.arange(lengths.max()) < lengths
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = np.concatenate(batch)
        inputs = {"input_ids": ids, "attention_mask": mask.astype(np.int64)}
        states = session.run(None, inputs | {"token_type_ids": np.zeros_like(ids)})[0]
        means: Vectors = ((mask / lengths).astype(np.float32)[:, None] @ states)[:, 0]
        return means

    def encode(sentences: list[str]) -> Vectors:
        ids = [found.ids for found in tokenizer.encode_batch_fast(sentences)]
        order = np.argsort([len(tokens) for tokens in ids])
        parts = (order[start : start + BATCH] for start in range(0, len(ids), BATCH))
        with ThreadPoolExecutor(threads) as pool:
            vectors = list(pool.map(mean_states, ([ids[at] for at in part] for part in parts)))
        return np.concatenate(vectors)[np.argsort(order)]

    return encode


RUNTIMES = {
    "sentence-transformers-f32": (sentence_transformers, "float32"),
    "sentence-transformers-bf16": (sentence_transformers, "bfloat16"),
    "onnxruntime-f32": (onnx_runtime, "model.onnx"),
    "onnxruntime-int8": (onnx_runtime, "model_quantized.onnx"),
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sentences", type=Path, help="a JSON list of strings")
    parser.add_argument("--runtime", choices=RUNTIMES, required=True)
    parser.add_argument("--max-tokens", type=int, required=True)
    parser.add_argument("--threads", type=int, required=True)
    args = parser.parse_args()
    # The tokenizer reads the first of these.
    os.environ |= {"RAYON_NUM_THREADS": str(args.threads), "HF_HUB_DISABLE_PROGRESS_BARS": "1"}

    sentences: list[str] = json.loads(args.sentences.read_bytes())
    load, variant = RUNTIMES[args.runtime]
    encode = load(variant, args.max_tokens, args.threads)
    encode(sentences[: 4 * BATCH])
    started = time.perf_counter()
    encode(sentences)
    print(time.perf_counter() - started)


if __name__ == "__main__":
    main()
