"""Exact maximum-weight closure, on plain arrays.

Each node has a signed weight, and weight may flow upward without limit. The positive weight that
cannot reach negative weight equals the largest weight of an increasing set (max-flow min-cut), so a
flow and a set with the same value prove each other optimal.
"""
