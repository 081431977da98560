# From each of these, step to its return. Its caller's registers must be the same all the way.
break *early_exit
tbreak *last_call
tbreak *variadic
tbreak *moving_stack
tbreak *large_frame
tbreak *crowded
tbreak *arithmetic
tbreak *__aeabi_dadd
tbreak *__aeabi_dmul
tbreak *__aeabi_ddiv
break _exit
set suppress-cli-notifications on
set $steps = 0
continue
while !$_caller_is("_exit", 0)
  set $back = $lr & ~1, $stack = $sp
  set $was4 = $r4, $was5 = $r5, $was6 = $r6, $was7 = $r7, $was8 = $r8, $was9 = $r9, $was10 = $r10, $was11 = $r11
  set $r4 = 4, $r5 = 5, $r6 = 6, $r7 = 7, $r8 = 8, $r9 = 9, $r10 = 10, $r11 = 11
  disable
  while $pc != $back
    up-silently
    while $pc != $back
      up-silently
    end
    if $sp != $stack || $r4 != 4 || $r5 != 5 || $r6 != 6 || $r7 != 7 || $r8 != 8 || $r9 != 9 || $r10 != 10 || $r11 != 11
      echo wrong\n
      backtrace
    end
    select-frame 0
    stepi
    set $steps = $steps + 1
  end
  set $r4 = $was4, $r5 = $was5, $r6 = $was6, $r7 = $was7, $r8 = $was8, $r9 = $was9, $r10 = $was10, $r11 = $was11
  enable
  continue
end
printf "unwound %d times\n", $steps
kill
