"""The topics and services that surround the stages. `by_stage` says which stage has which."""
