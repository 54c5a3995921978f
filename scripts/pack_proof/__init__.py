"""The parts of prove_packs.py."""
