"""Speech encoders that are quick to run, and know nothing."""

import os

import pytest


def save_tiny_encoder(folder, seed=0, family="Wav2Vec2"):
    """A randomly initialised encoder of the real one's form."""
    torch, transformers = map(pytest.importorskip, ["torch", "transformers"])
    torch.manual_seed(seed)
    config = getattr(transformers, f"{family}Config")(
        hidden_size=32,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=32,
        conv_dim=(16,) * 7,
        num_conv_pos_embeddings=8,
        num_conv_pos_embedding_groups=2,
    )
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return os.fspath(folder)
