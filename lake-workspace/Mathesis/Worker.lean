module
public import Mathesis.Serve
import Std.Sync.Channel
import Mathesis.Deadline

/-!
The worker process. Its first line of input is a secret that starts every reply. Code in the
user's file can print, but it does not know the secret, so it cannot write a reply. The line
`interrupt` cuts the current request short.
-/

open Lean
namespace Mathesis

public unsafe def serve (handler : Handler) (arguments : List String) : IO Unit := do
  let [sysroot] := arguments | throw <| .userError "the one argument is Lean's sysroot"
  initSearchPath sysroot
  enableInitializersExecution
  let input ← IO.getStdin
  let output ← IO.getStdout
  let secret := ((← input.getLine).toList.takeWhile Char.isAlphanum).foldl String.push ""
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
    respond handler session (← requests.recv) fun reply => do
      output.putStr s!"\n{secret}{reply}\n"
      output.flush

end Mathesis
