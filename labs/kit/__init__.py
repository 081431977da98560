"""What the labs share: readers for minicc's two kinds of text, and the grader."""
