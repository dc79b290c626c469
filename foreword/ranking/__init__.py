"""From the text before a cursor to a bar of suggestions. It knows no transport or store."""
