# The manual page and the shell completions, made from the command's --help.

set(manual wfa.affine.gpu.1)
set(bash_completion wfa.affine.gpu.bash)
set(zsh_completion _wfa.affine.gpu)
set(converter ${CMAKE_CURRENT_LIST_DIR}/from_help.awk)
add_custom_command(
  OUTPUT ${manual} ${bash_completion} ${zsh_completion}
  COMMAND wavetile_command --help > help.txt
  COMMAND awk -v man=${manual} -v bash=${bash_completion} -v zsh=${zsh_completion}
          -v version=${PROJECT_VERSION} -v summary=${PROJECT_DESCRIPTION} -f ${converter} help.txt
  DEPENDS wavetile_command ${converter}
  VERBATIM)
add_custom_target(wavetile_manual ALL DEPENDS ${manual})

install(FILES ${PROJECT_BINARY_DIR}/${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/${bash_completion} RENAME wfa.affine.gpu
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${PROJECT_BINARY_DIR}/${zsh_completion}
        DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
