"""From a request to its answer: engines, assurances, presentation and explanation."""
