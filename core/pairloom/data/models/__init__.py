"""Pretrained models for texts and pictures. They run on this machine, and load on first use."""
