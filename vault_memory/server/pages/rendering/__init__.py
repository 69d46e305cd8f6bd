"""Turning notes into HTML, and drawing the diagrams, formulas and canvases that a page leaves for later."""
