# Launch on every machine, with its own --machine_rank (from 0) and the first machine's --main_process_ip.
# num_processes counts the GPUs of all machines together.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
gpu_ids: all
main_process_port: 29500
num_machines: 2
num_processes: 4
rdzv_backend: static
same_network: true
