module
public import Mathesis.Serve
import Std.Sync.Channel
import Mathesis.Deadline

/-!
The worker process. Its first line of input is a secret that starts every reply. Code in the
user's file can print, but it does not know the secret, so it cannot write a reply.

Each request has a number, which its replies repeat, and runs on a thread of its own. So several
tactics can run at once over one copy of the imports.
-/

open Lean
namespace Mathesis

/-- A thread for each job that is under way. Threads are kept, since a new one has cold memory. -/
structure Threads where
  jobs : Std.Channel.Sync (BaseIO Unit)
  idle : IO.Ref Nat

def Threads.start (threads : Threads) (job : BaseIO Unit) : IO Unit := do
  threads.jobs.send job
  unless ← threads.idle.modifyGet fun idle => (idle != 0, idle - 1) do
    discard <| IO.asTask (prio := .dedicated) do
      repeat
        let job ← threads.jobs.recv
        job
        threads.idle.modify (· + 1)

public unsafe def serve (handler : Handler) (arguments : List String) : IO Unit := do
  let [sysroot] := arguments | throw <| .userError "the one argument is Lean's sysroot"
  initSearchPath sysroot
  enableInitializersExecution
  let input ← IO.getStdin
  let output ← IO.getStdout
  let secret := ((← input.getLine).toList.takeWhile Char.isAlphanum).foldl String.push ""
  let threads : Threads := { jobs := ← Std.Channel.Sync.new, idle := ← IO.mkRef 0 }
  let (main, ahead) := (← IO.mkRef ({} : Session), ← IO.mkRef ({} : Session))
  repeat
    -- Input closes when the parent goes. This thread sees that even while a tactic hangs.
    let .ok (call : Call) := Json.parse (← input.getLine) >>= fromJson? | Compat.exitNow
    let some request := call.request | interrupt call.id; continue
    if call.isAhead then
      let imported := (← main.get).imported
      ahead.modify ({ · with imported })
    let reply (text : String) := output.putStr s!"\n{secret}{call.id} {text}\n" *> output.flush
    threads.start do
      serving call.id
      discard (respond handler (if call.isAhead then ahead else main) request reply).toBaseIO

end Mathesis
