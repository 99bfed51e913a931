"""The manual, which is installed as nnplayground.docs for Help ▸ Manual."""
