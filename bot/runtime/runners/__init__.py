"""What runs a job: asyncio tasks in one process, or Procrastinate across several."""
