break *walk
continue
set $back = $lr & ~1
set $stack = $sp
set $r4 = 4, $r5 = 5, $r6 = 6, $r7 = 7, $r8 = 8, $r9 = 9, $r10 = 10, $r11 = 11
set $steps = 0
set suppress-cli-notifications on
while $pc != $back
  set $here = $pc
  select-frame function main
  if $pc != $back || $sp != $stack || $r4 != 4 || $r5 != 5 || $r6 != 6 || $r7 != 7 || $r8 != 8 || $r9 != 9 || $r10 != 10 || $r11 != 11
    echo wrong at\n
    x/i $here
  end
  select-frame 0
  stepi
  set $steps = $steps + 1
end
printf "unwound %d times\n", $steps
kill
