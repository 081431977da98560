break filter
continue
next
print y
print *f
backtrace
kill
