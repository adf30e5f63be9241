# Your own named policies, beside the presets. See docs/policies.md.
policies: {}
