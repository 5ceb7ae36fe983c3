module
public import Lean

/-! Cooperative time limits. Code that never polls its token is killed from outside. -/

public section
namespace Mathesis

/-- The latest requests that have been cut short. -/
initialize interrupted : IO.Ref (List Nat) ← IO.mkRef []

/-- The request that each thread is answering. -/
initialize requests : IO.Ref (List (UInt64 × Nat)) ← IO.mkRef []

def interrupt (request : Nat) : BaseIO Unit := interrupted.modify fun others => request :: others.take 255

def serving (request : Nat) : BaseIO Unit := do
  let thread ← IO.getTID
  requests.modify fun others => (thread, request) :: others.filter (·.1 != thread)

/-- A test of whether this thread's request has been cut short. Any thread may run it. -/
def interruption : BaseIO (BaseIO Bool) := do
  let thread ← IO.getTID
  let some (_, request) := (← requests.get).find? (·.1 == thread) | return pure false
  return return (← interrupted.get).contains request

/-- Runs `action` with a token that is set after `millis`, and says whether it was. -/
def withDeadline {α : Type} (millis : Nat) (action : IO.CancelToken → IO α) : IO (α × Bool) := do
  let token ← IO.CancelToken.new
  let finished ← IO.mkRef false
  let isInterrupted ← interruption
  let deadline := (← IO.monoMsNow) + millis
  discard <| IO.asTask (prio := .dedicated) do
    while !(← finished.get) do
      if (← IO.monoMsNow) ≥ deadline || (← isInterrupted) then
        token.set
        break
      IO.sleep 10
  try
    let result ← action token
    return (result, ← token.isSet)
  finally
    finished.set true

end Mathesis
