"""From text to terms: TeX, tokens, stems and formulae."""
