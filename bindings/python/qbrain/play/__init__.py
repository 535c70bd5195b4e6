"""The loops that let a brain play an environment. Gymnasium is imported only when these are."""
