module
public import Lean
import Mathesis.Compat

/-! Finds the holes in text that the parser passes over after a syntax error. -/

open Lean
namespace Mathesis

/-- Where the doc comment that is open at `position` ends. -/
def afterComment (text : ByteArray) (position : Nat) : Nat := Id.run do
  let mut i := position
  while i + 1 < text.size do
    if text[i]! == '-'.toUInt8 && text[i + 1]! == '/'.toUInt8 then return i + 2
    i := i + 1
  return text.size

/-- The span of each `sorry` and `admit` from `start` to `stop`. -/
public def holeTokens (env : Environment) (input : Parser.InputContext) (start stop : Nat) :
    Array (Nat × Nat) := Id.run do
  let text := input.fileMap.source
  let mut spans := #[]
  let mut position := start
  while position < stop do
    let (token, following) := Compat.tokenAt env input position
    position := max following (position + 1)
    if let some (first, last) := token.bind Compat.span? then
      let word := Compat.slice text first last
      if first < stop && (word == "sorry" || word == "admit") then spans := spans.push (first, last)
      if word == "/--" || word == "/-!" then position := afterComment text.toUTF8 last
  return spans

end Mathesis
