"""The log as evidence: its entries, the state that they add up to, proofs and replay."""
