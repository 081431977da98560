AC_INIT([scale], [1])
AC_PROG_CC
AC_PROG_CPP
AC_CHECK_FUNCS([printf no_such_function])
AC_CHECK_HEADERS([no_such_header.h])
AC_SEARCH_LIBS([cos], [m])
AC_CONFIG_FILES([flags.mk])
AC_OUTPUT
