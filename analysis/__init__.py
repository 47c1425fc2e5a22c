"""The mathematics of the games: house edge, strategies, simulation and tests of the shuffle."""
