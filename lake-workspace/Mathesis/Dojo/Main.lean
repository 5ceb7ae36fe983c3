module
import Mathesis.Dojo.Play
import Mathesis.Dojo.Seek
import Mathesis.Graph.Encode
import Mathesis.Worker

/-! Dojo's worker, which also answers `seek`, `play` and `graphs`. -/

open Lean
namespace Mathesis

structure Dojo where
  landmarks : Landmarks := {}
  /-- The goal that `seek` found. -/
  sought : Option MVarId := none

def handleDojo (dojo : IO.Ref Dojo) : Handler := fun session reply request => do
  match request with
  | .seek name millis =>
    let (document, landmarks) ← (← (← session.get).openDocument).advanceTo (← dojo.get).landmarks name millis
    session.modify ({ · with document, states := {} })
    dojo.set { landmarks }
    let state ← document.seek landmarks name millis
    dojo.set { landmarks, sought := state.goal }
    reply (toJson (← showGoals (save session) state ""))
  | .play id tactic millis =>
    let sought ← required "theorem was sought" (← dojo.get).sought
    reply (toJson (← play (save session) sought (← (← session.get).stateAt id) tactic millis))
  | .graphs id =>
    let state ← (← session.get).stateAt id
    reply (toJson (← state.runIO (encodeGoals (state.goal :: state.linked))).1)
  | _ =>
    if request matches .openFile .. then dojo.set {}
    handle session reply request

end Mathesis

open Mathesis in
public unsafe def main (arguments : List String) : IO Unit := do
  serve (handleDojo (← IO.mkRef {})) arguments
