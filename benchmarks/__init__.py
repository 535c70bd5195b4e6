"""qbrain beside its peers, in one run: python run.py benchmark [names]"""
