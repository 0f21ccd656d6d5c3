"""Long recordings aligned with their text, and cut into utterances."""
