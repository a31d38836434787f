"""What all routes share: access, admission, bodies, the guard, logs and metrics."""
