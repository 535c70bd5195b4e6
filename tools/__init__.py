"""Scripts for working on qbrain itself."""
