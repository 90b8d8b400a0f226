"""The model: from documents to scored classes. It takes arrays and documents, and knows nothing of files or requests.

`model.py` is the way in. Terms and classes are known by number: terms in the order of their hashes, classes in the
order of their IRIs.
"""
