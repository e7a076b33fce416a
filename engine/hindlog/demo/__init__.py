"""An invented history to try Hindlog on."""
