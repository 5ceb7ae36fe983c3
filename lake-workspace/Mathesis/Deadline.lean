module
public import Lean

/-! Cooperative time limits. Code that never polls its token is killed from outside. -/

public section
namespace Mathesis

/-- Ends every deadline at once, until the next request arrives. -/
initialize interrupted : IO.Ref Bool ← IO.mkRef false

/-- Runs `action` with a token that is set after `millis`, and says whether it was. -/
def withDeadline {α : Type} (millis : Nat) (action : IO.CancelToken → IO α) : IO (α × Bool) := do
  let token ← IO.CancelToken.new
  let finished ← IO.mkRef false
  let deadline := (← IO.monoMsNow) + millis
  discard <| IO.asTask (prio := .dedicated) do
    while !(← finished.get) do
      if (← IO.monoMsNow) ≥ deadline || (← interrupted.get) then
        token.set
        break
      IO.sleep 10
  try
    let result ← action token
    return (result, ← token.isSet)
  finally
    finished.set true

end Mathesis
