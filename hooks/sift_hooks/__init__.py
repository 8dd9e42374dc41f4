"""sift inside agent hosts. Adapters only translate; `sift.pipeline` decides what is shown."""
