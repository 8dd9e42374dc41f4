"""What the output of several tools has in common. Text in, shorter text out."""
