"""A reader for each format of documents. It only finds each record's fields; `loaders.readers.assembly` cleans them."""
