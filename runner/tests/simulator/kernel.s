	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.text
k:
	s_load_dwordx2 s[2:3], s[0:1], 0x0
	s_waitcnt lgkmcnt(0)
BODY
	s_endpgm

	.section .rodata,"a",@progbits
table:
	.long 7, 8
	.asciz "a;\n\101"
	.amdhsa_kernel k
		.amdhsa_group_segment_fixed_size 1024
		.amdhsa_private_segment_fixed_size 16
		.amdhsa_enable_private_segment 1
		.amdhsa_kernarg_size 8
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_next_free_vgpr 24
		.amdhsa_next_free_sgpr 16
		.amdhsa_accum_offset 24
		.amdhsa_float_denorm_mode_32 3
	.end_amdhsa_kernel

	.amdgpu_metadata
amdhsa.kernels:
  - .symbol: k.kd
    .args:
      - { .offset: 0, .size: 8, .value_kind: global_buffer }
    .group_segment_fixed_size: 1024
    .private_segment_fixed_size: 16
    .kernarg_segment_size: 8
    .max_flat_workgroup_size: 256
	.end_amdgpu_metadata
