"""Generates each language's raw declarations from qbrain.h: python -m tools.bindings"""
