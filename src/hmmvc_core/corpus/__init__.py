"""Finding, checking, pairing and splitting recordings and their texts."""
