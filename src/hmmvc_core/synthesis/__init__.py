"""A whole voice: the autoregressive HMM, the networks that refine it, and its adaptation."""
