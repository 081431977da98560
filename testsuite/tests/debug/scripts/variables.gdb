break inner
break 36
break 44
break old_style
continue
continue
info locals
print n
print n.next->next->weight
print greeting
print total
whatis n
whatis greeting
ptype colour
whatis opaque
backtrace
set var product = 8
finish
continue
print shadowed
print i
next
next
info locals
continue
continue
