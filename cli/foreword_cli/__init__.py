"""The `foreword` command: a thin layer over the loader, the service and the simulator."""
