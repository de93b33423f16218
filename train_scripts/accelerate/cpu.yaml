# Processes on one machine's CPU. Set how many with --num_processes.
# MULTI_GPU only selects the launcher that starts several processes: with MULTI_CPU and no MPI, Accelerate starts one.
# On a machine that has a GPU, give the training script --use_cpu.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 1
num_processes: 2
use_cpu: true
