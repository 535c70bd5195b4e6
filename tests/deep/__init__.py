"""Tests of DQN and SAC."""
