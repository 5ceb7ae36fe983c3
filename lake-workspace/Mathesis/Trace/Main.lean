module
import Mathesis.Trace.Command
import Mathesis.Worker

/-! The tracer: a worker that also answers `trace`. -/

open Lean
namespace Mathesis

def handleTracing : Handler := fun session reply request => do
  let .trace millis := request | handle session reply request
  session.modify ({ · with states := {} })
  let (document, trace) ← (← (← session.get).openDocument).trace (save session) millis
  session.modify ({ · with document })
  reply (toJson trace)

end Mathesis

open Mathesis in
public unsafe def main (arguments : List String) : IO Unit := serve handleTracing arguments
