module
import Mathesis.Worker

/-! The worker that proves. The tracer and Dojo are programs of their own, which add requests to it. -/

public unsafe def main (arguments : List String) : IO Unit := Mathesis.serve Mathesis.handle arguments
