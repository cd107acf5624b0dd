"""All fitting, with the simulator and the demo's materials."""
