module
import Std.Sync.Channel
import Mathesis.Deadline
import Mathesis.Serve

/-!
The worker process. Its first line of input is a secret that starts every reply. Code in the
user's file can print, but it does not know the secret, so it cannot write a reply. The line
`interrupt` cuts the current request short.
-/

open Lean Mathesis

public unsafe def main (arguments : List String) : IO Unit := do
  let [sysroot] := arguments | throw <| .userError "usage: mathesis-worker LEAN_SYSROOT"
  initSearchPath sysroot
  enableInitializersExecution
  let input ← IO.getStdin
  let output ← IO.getStdout
  let secret := (← input.getLine).takeWhile Char.isAlphanum |>.toString
  let requests ← Std.Channel.Sync.new
  -- Input closes when the parent goes. This thread sees that even while a tactic hangs.
  discard <| IO.asTask (prio := .dedicated) do
    repeat
      let line ← input.getLine
      if line.isEmpty then Compat.exitNow
      let isInterrupt := line.startsWith "interrupt"
      interrupted.set isInterrupt
      unless isInterrupt do requests.send line
  let session ← IO.mkRef {}
  repeat
    respond session (← requests.recv) fun reply => do
      output.putStr s!"\n{secret}{reply}\n"
      output.flush
