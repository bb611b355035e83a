/* Every MPI function that weft records, one row each. Its wrappers for all bindings, its records,
 * its region and its Paraver numbers follow from the row.
 *
 *   name, Fortran name
 *   value, family, state   Paraver's numbers: Extrae's, and from 301 for functions that it lacks.
 *                          Journals store the value, so never give one to another function.
 *   shape, mode, variant   what the function does: see mpi_calls.h
 *   parameters             of the C function. The code of a shape finds arguments by these names.
 */
#pragma once

/* clang-format off */
#define MPI_3_CALLS(X) \
    /* Life cycle */ \
    X(Init, init, 31, OTHER, 15, INIT, BLOCKING, 0, (argc, argv)) \
    X(Init_thread, init_thread, 301, OTHER, 15, INIT, BLOCKING, 0, (argc, argv, level, provided)) \
    X(Finalize, finalize, 32, OTHER, 15, FINALIZE, BLOCKING, 0, (none)) \
    X(Abort, abort, 100, OTHER, 15, PLAIN, BLOCKING, 0, (comm, code)) \
    X(Pcontrol, pcontrol, 302, OTHER, 15, CONTROL, BLOCKING, 0, (level)) \
    /* Point-to-point */ \
    X(Send, send, 1, P2P, 4, SEND, BLOCKING, 0, (buffer, count, type, peer, tag, comm)) \
    X(Isend, isend, 3, P2P, 10, SEND, IMMEDIATE, 0, \
      (buffer, count, type, peer, tag, comm, request)) \
    X(Send_init, send_init, 117, P2P, 10, SEND, PERSISTENT, 0, \
      (buffer, count, type, peer, tag, comm, request)) \
    X(Bsend, bsend, 33, P2P, 4, SEND, BLOCKING, 0, (buffer, count, type, peer, tag, comm)) \
    X(Ibsend, ibsend, 36, P2P, 10, SEND, IMMEDIATE, 0, \
      (buffer, count, type, peer, tag, comm, request)) \
    X(Bsend_init, bsend_init, 112, P2P, 10, SEND, PERSISTENT, 0, \
      (buffer, count, type, peer, tag, comm, request)) \
    X(Ssend, ssend, 34, P2P, 4, SEND, BLOCKING, 0, (buffer, count, type, peer, tag, comm)) \
    X(Issend, issend, 37, P2P, 10, SEND, IMMEDIATE, 0, \
      (buffer, count, type, peer, tag, comm, request)) \
    X(Ssend_init, ssend_init, 122, P2P, 10, SEND, PERSISTENT, 0, \
      (buffer, count, type, peer, tag, comm, request)) \
    X(Rsend, rsend, 35, P2P, 4, SEND, BLOCKING, 0, (buffer, count, type, peer, tag, comm)) \
    X(Irsend, irsend, 38, P2P, 10, SEND, IMMEDIATE, 0, \
      (buffer, count, type, peer, tag, comm, request)) \
    X(Rsend_init, rsend_init, 121, P2P, 10, SEND, PERSISTENT, 0, \
      (buffer, count, type, peer, tag, comm, request)) \
    X(Recv, recv, 2, P2P, 3, RECEIVE, BLOCKING, 0, \
      (buffer, count, type, source, recv_tag, comm, status)) \
    X(Irecv, irecv, 4, P2P, 11, RECEIVE, IMMEDIATE, 0, \
      (buffer, count, type, source, recv_tag, comm, request)) \
    X(Recv_init, recv_init, 116, P2P, 11, RECEIVE, PERSISTENT, 0, \
      (buffer, count, type, source, recv_tag, comm, request)) \
    X(Sendrecv, sendrecv, 41, P2P, 16, EXCHANGE, BLOCKING, 0, \
      (buffer, count, type, peer, tag, recv_buffer, recv_count, recv_type, source, recv_tag, comm, status)) \
    X(Sendrecv_replace, sendrecv_replace, 42, P2P, 16, EXCHANGE, BLOCKING, 0, \
      (buffer, count, type, peer, tag, source, recv_tag, comm, status)) \
    X(Probe, probe, 61, P2P, 6, PROBE, BLOCKING, 0, (source, recv_tag, comm, status)) \
    X(Iprobe, iprobe, 62, P2P, 6, PROBE, POLLING, 0, (source, recv_tag, comm, flag, status)) \
    X(Mprobe, mprobe, 190, P2P, 6, PROBE, BLOCKING, 0, (source, recv_tag, comm, message, status)) \
    X(Improbe, improbe, 191, P2P, 6, PROBE, POLLING, 0, \
      (source, recv_tag, comm, flag, message, status)) \
    X(Mrecv, mrecv, 192, P2P, 3, MATCHED, BLOCKING, 0, (buffer, count, type, message, status)) \
    X(Imrecv, imrecv, 193, P2P, 11, MATCHED, IMMEDIATE, 0, \
      (buffer, count, type, message, request)) \
    X(Buffer_detach, buffer_detach, 114, OTHER, 8, PLAIN, BLOCKING, 0, (buffer, size)) \
    /* Requests */ \
    X(Start, start, 123, OTHER, 15, START, BLOCKING, 0, (request)) \
    X(Startall, startall, 124, OTHER, 15, START, BLOCKING, 0, (count, request)) \
    X(Wait, wait, 5, P2P, 8, COMPLETE, BLOCKING, 0, (request, status)) \
    X(Waitall, waitall, 6, P2P, 8, COMPLETE, BLOCKING, 0, (count, request, statuses)) \
    X(Waitany, waitany, 59, P2P, 8, COMPLETE, BLOCKING, 0, (count, request, indices, status)) \
    X(Waitsome, waitsome, 60, P2P, 8, COMPLETE, BLOCKING, 0, \
      (count, request, done, indices, statuses)) \
    X(Test, test, 39, OTHER, 8, COMPLETE, POLLING, 0, (request, flag, status)) \
    X(Testall, testall, 125, OTHER, 8, COMPLETE, POLLING, 0, (count, request, flag, statuses)) \
    X(Testany, testany, 126, OTHER, 8, COMPLETE, POLLING, 0, \
      (count, request, indices, flag, status)) \
    X(Testsome, testsome, 128, OTHER, 8, COMPLETE, POLLING, 0, \
      (count, request, done, indices, statuses)) \
    X(Request_get_status, request_get_status, 153, OTHER, 15, PLAIN, POLLING, 0, \
      (handle, flag, status)) \
    X(Request_free, request_free, 115, OTHER, 8, RELEASE, BLOCKING, 0, (request)) \
    X(Cancel, cancel, 40, P2P, 15, PLAIN, BLOCKING, 0, (request)) \
    X(Grequest_start, grequest_start, 303, OTHER, 15, PLAIN, IMMEDIATE, 0, \
      (query, release, cancel, state, request)) \
    X(Grequest_complete, grequest_complete, 304, OTHER, 15, PLAIN, BLOCKING, 0, (handle)) \
    /* Collectives */ \
    X(Barrier, barrier, 8, COLL, 13, COLLECTIVE, BLOCKING, OP(BARRIER), (comm)) \
    X(Ibarrier, ibarrier, 156, COLL, 13, COLLECTIVE, IMMEDIATE, OP(BARRIER), (comm, request)) \
    X(Bcast, bcast, 7, COLL, 13, COLLECTIVE, BLOCKING, OP(BCAST), \
      (buffer, count, type, root, comm)) \
    X(Ibcast, ibcast, 157, COLL, 13, COLLECTIVE, IMMEDIATE, OP(BCAST), \
      (buffer, count, type, root, comm, request)) \
    X(Gather, gather, 13, COLL, 13, COLLECTIVE, BLOCKING, OP(GATHER), \
      (buffer, count, type, recv_buffer, recv_count, recv_type, root, comm)) \
    X(Igather, igather, 162, COLL, 13, COLLECTIVE, IMMEDIATE, OP(GATHER), \
      (buffer, count, type, recv_buffer, recv_count, recv_type, root, comm, request)) \
    X(Gatherv, gatherv, 14, COLL, 13, COLLECTIVE, BLOCKING, OP(GATHERV), \
      (buffer, count, type, recv_buffer, recv_counts, recv_displs, recv_type, root, comm)) \
    X(Igatherv, igatherv, 163, COLL, 13, COLLECTIVE, IMMEDIATE, OP(GATHERV), \
      (buffer, count, type, recv_buffer, recv_counts, recv_displs, recv_type, root, comm, request)) \
    X(Scatter, scatter, 15, COLL, 13, COLLECTIVE, BLOCKING, OP(SCATTER), \
      (buffer, count, type, recv_buffer, recv_count, recv_type, root, comm)) \
    X(Iscatter, iscatter, 164, COLL, 13, COLLECTIVE, IMMEDIATE, OP(SCATTER), \
      (buffer, count, type, recv_buffer, recv_count, recv_type, root, comm, request)) \
    X(Scatterv, scatterv, 16, COLL, 13, COLLECTIVE, BLOCKING, OP(SCATTERV), \
      (buffer, counts, displs, type, recv_buffer, recv_count, recv_type, root, comm)) \
    X(Iscatterv, iscatterv, 165, COLL, 13, COLLECTIVE, IMMEDIATE, OP(SCATTERV), \
      (buffer, counts, displs, type, recv_buffer, recv_count, recv_type, root, comm, request)) \
    X(Allgather, allgather, 17, COLL, 13, COLLECTIVE, BLOCKING, OP(ALLGATHER), \
      (buffer, count, type, recv_buffer, recv_count, recv_type, comm)) \
    X(Iallgather, iallgather, 160, COLL, 13, COLLECTIVE, IMMEDIATE, OP(ALLGATHER), \
      (buffer, count, type, recv_buffer, recv_count, recv_type, comm, request)) \
    X(Allgatherv, allgatherv, 18, COLL, 13, COLLECTIVE, BLOCKING, OP(ALLGATHERV), \
      (buffer, count, type, recv_buffer, recv_counts, recv_displs, recv_type, comm)) \
    X(Iallgatherv, iallgatherv, 161, COLL, 13, COLLECTIVE, IMMEDIATE, OP(ALLGATHERV), \
      (buffer, count, type, recv_buffer, recv_counts, recv_displs, recv_type, comm, request)) \
    X(Alltoall, alltoall, 11, COLL, 13, COLLECTIVE, BLOCKING, OP(ALLTOALL), \
      (buffer, count, type, recv_buffer, recv_count, recv_type, comm)) \
    X(Ialltoall, ialltoall, 158, COLL, 13, COLLECTIVE, IMMEDIATE, OP(ALLTOALL), \
      (buffer, count, type, recv_buffer, recv_count, recv_type, comm, request)) \
    X(Alltoallv, alltoallv, 12, COLL, 13, COLLECTIVE, BLOCKING, OP(ALLTOALLV), \
      (buffer, counts, displs, type, recv_buffer, recv_counts, recv_displs, recv_type, comm)) \
    X(Ialltoallv, ialltoallv, 159, COLL, 13, COLLECTIVE, IMMEDIATE, OP(ALLTOALLV), \
      (buffer, counts, displs, type, recv_buffer, recv_counts, recv_displs, recv_type, comm, request)) \
    X(Alltoallw, alltoallw, 170, COLL, 13, COLLECTIVE, BLOCKING, OP(ALLTOALLW), \
      (buffer, counts, displs, types, recv_buffer, recv_counts, recv_displs, recv_types, comm)) \
    X(Ialltoallw, ialltoallw, 171, COLL, 13, COLLECTIVE, IMMEDIATE, OP(ALLTOALLW), \
      (buffer, counts, displs, types, recv_buffer, recv_counts, recv_displs, recv_types, comm, request)) \
    X(Reduce, reduce, 9, COLL, 13, COLLECTIVE, BLOCKING, OP(REDUCE), \
      (buffer, recv_buffer, count, type, op, root, comm)) \
    X(Ireduce, ireduce, 154, COLL, 13, COLLECTIVE, IMMEDIATE, OP(REDUCE), \
      (buffer, recv_buffer, count, type, op, root, comm, request)) \
    X(Allreduce, allreduce, 10, COLL, 13, COLLECTIVE, BLOCKING, OP(ALLREDUCE), \
      (buffer, recv_buffer, count, type, op, comm)) \
    X(Iallreduce, iallreduce, 155, COLL, 13, COLLECTIVE, IMMEDIATE, OP(ALLREDUCE), \
      (buffer, recv_buffer, count, type, op, comm, request)) \
    X(Reduce_scatter, reduce_scatter, 80, COLL, 13, COLLECTIVE, BLOCKING, OP(REDUCE_SCATTER), \
      (buffer, recv_buffer, counts, type, op, comm)) \
    X(Ireduce_scatter, ireduce_scatter, 166, COLL, 13, COLLECTIVE, IMMEDIATE, OP(REDUCE_SCATTER), \
      (buffer, recv_buffer, counts, type, op, comm, request)) \
    X(Reduce_scatter_block, reduce_scatter_block, 168, COLL, 13, COLLECTIVE, BLOCKING, OP(REDUCE_SCATTER_BLOCK), \
      (buffer, recv_buffer, count, type, op, comm)) \
    X(Ireduce_scatter_block, ireduce_scatter_block, 169, COLL, 13, COLLECTIVE, IMMEDIATE, OP(REDUCE_SCATTER_BLOCK), \
      (buffer, recv_buffer, count, type, op, comm, request)) \
    X(Scan, scan, 30, COLL, 13, COLLECTIVE, BLOCKING, OP(SCAN), \
      (buffer, recv_buffer, count, type, op, comm)) \
    X(Iscan, iscan, 167, COLL, 13, COLLECTIVE, IMMEDIATE, OP(SCAN), \
      (buffer, recv_buffer, count, type, op, comm, request)) \
    X(Exscan, exscan, 214, COLL, 13, COLLECTIVE, BLOCKING, OP(EXSCAN), \
      (buffer, recv_buffer, count, type, op, comm)) \
    X(Iexscan, iexscan, 215, COLL, 13, COLLECTIVE, IMMEDIATE, OP(EXSCAN), \
      (buffer, recv_buffer, count, type, op, comm, request)) \
    X(Neighbor_allgather, neighbor_allgather, 174, COLL, 13, NEIGHBORS, BLOCKING, OP(ALLGATHER), \
      (buffer, count, type, recv_buffer, recv_count, recv_type, comm)) \
    X(Ineighbor_allgather, ineighbor_allgather, 175, COLL, 13, NEIGHBORS, IMMEDIATE, OP(ALLGATHER), \
      (buffer, count, type, recv_buffer, recv_count, recv_type, comm, request)) \
    X(Neighbor_allgatherv, neighbor_allgatherv, 176, COLL, 13, NEIGHBORS, BLOCKING, OP(ALLGATHERV), \
      (buffer, count, type, recv_buffer, recv_counts, recv_displs, recv_type, comm)) \
    X(Ineighbor_allgatherv, ineighbor_allgatherv, 177, COLL, 13, NEIGHBORS, IMMEDIATE, OP(ALLGATHERV), \
      (buffer, count, type, recv_buffer, recv_counts, recv_displs, recv_type, comm, request)) \
    X(Neighbor_alltoall, neighbor_alltoall, 178, COLL, 13, NEIGHBORS, BLOCKING, OP(ALLTOALL), \
      (buffer, count, type, recv_buffer, recv_count, recv_type, comm)) \
    X(Ineighbor_alltoall, ineighbor_alltoall, 179, COLL, 13, NEIGHBORS, IMMEDIATE, OP(ALLTOALL), \
      (buffer, count, type, recv_buffer, recv_count, recv_type, comm, request)) \
    X(Neighbor_alltoallv, neighbor_alltoallv, 180, COLL, 13, NEIGHBORS, BLOCKING, OP(ALLTOALLV), \
      (buffer, counts, displs, type, recv_buffer, recv_counts, recv_displs, recv_type, comm)) \
    X(Ineighbor_alltoallv, ineighbor_alltoallv, 181, COLL, 13, NEIGHBORS, IMMEDIATE, OP(ALLTOALLV), \
      (buffer, counts, displs, type, recv_buffer, recv_counts, recv_displs, recv_type, comm, request)) \
    X(Neighbor_alltoallw, neighbor_alltoallw, 182, COLL, 13, NEIGHBORS, BLOCKING, OP(ALLTOALLW), \
      (buffer, counts, displs, types, recv_buffer, recv_counts, recv_displs, recv_types, comm)) \
    X(Ineighbor_alltoallw, ineighbor_alltoallw, 183, COLL, 13, NEIGHBORS, IMMEDIATE, OP(ALLTOALLW), \
      (buffer, counts, displs, types, recv_buffer, recv_counts, recv_displs, recv_types, comm, request)) \
    /* Communicators */ \
    X(Comm_dup, comm_dup, 22, OTHER, 15, NEW_COMM, BLOCKING, AS_COPY, (comm, new_comm)) \
    X(Comm_dup_with_info, comm_dup_with_info, 211, OTHER, 15, NEW_COMM, BLOCKING, AS_COPY, \
      (comm, info, new_comm)) \
    X(Comm_idup, comm_idup, 327, OTHER, 15, NEW_COMM, IMMEDIATE, AS_COPY, \
      (comm, new_comm, request)) \
    X(Comm_create, comm_create, 21, OTHER, 15, NEW_COMM, BLOCKING, FROM_PARENT, \
      (comm, group, new_comm)) \
    X(Comm_create_group, comm_create_group, 213, OTHER, 15, NEW_COMM, BLOCKING, FROM_MEMBERS, \
      (comm, group, tag, new_comm)) \
    X(Comm_split, comm_split, 23, OTHER, 15, NEW_COMM, BLOCKING, FROM_PARENT, \
      (comm, color, key, new_comm)) \
    X(Comm_split_type, comm_split_type, 194, OTHER, 15, NEW_COMM, BLOCKING, FROM_PARENT, \
      (comm, color, key, info, new_comm)) \
    X(Cart_create, cart_create, 43, OTHER, 15, NEW_COMM, BLOCKING, FROM_PARENT, \
      (comm, size, dims, periods, reorder, new_comm)) \
    X(Cart_sub, cart_sub, 49, OTHER, 15, NEW_COMM, BLOCKING, FROM_PARENT, (comm, dims, new_comm)) \
    X(Graph_create, graph_create, 54, OTHER, 15, NEW_COMM, BLOCKING, FROM_PARENT, \
      (comm, size, indices, edges, reorder, new_comm)) \
    X(Dist_graph_create, dist_graph_create, 173, OTHER, 15, NEW_COMM, BLOCKING, FROM_PARENT, \
      (comm, size, sources, degrees, targets, weights, info, reorder, new_comm)) \
    X(Dist_graph_create_adjacent, dist_graph_create_adjacent, 212, OTHER, 15, NEW_COMM, BLOCKING, FROM_PARENT, \
      (comm, size, sources, weights, degrees, targets, target_weights, info, reorder, new_comm)) \
    X(Intercomm_create, intercomm_create, 96, OTHER, 15, NEW_COMM, BLOCKING, FROM_MEMBERS, \
      (local_comm, leader, bridge, remote_leader, label, new_comm)) \
    X(Intercomm_merge, intercomm_merge, 97, OTHER, 15, NEW_COMM, BLOCKING, FROM_PARENT, \
      (comm, key, new_comm)) \
    X(Comm_spawn, comm_spawn, 151, OTHER, 15, NEW_COMM, BLOCKING, FROM_PARENT, \
      (name, argv, size, info, root, comm, new_comm, code)) \
    X(Comm_spawn_multiple, comm_spawn_multiple, 152, OTHER, 15, NEW_COMM, BLOCKING, FROM_PARENT, \
      (count, name, argv, size, info, root, comm, new_comm, code)) \
    X(Comm_accept, comm_accept, 328, OTHER, 15, NEW_COMM, BLOCKING, FROM_PARENT, \
      (port, info, root, comm, new_comm)) \
    X(Comm_connect, comm_connect, 329, OTHER, 15, NEW_COMM, BLOCKING, FROM_PARENT, \
      (port, info, root, comm, new_comm)) \
    X(Comm_join, comm_join, 330, OTHER, 15, NEW_COMM, BLOCKING, FROM_MEMBERS, \
      (descriptor, new_comm)) \
    X(Comm_free, comm_free, 25, OTHER, 15, FREE_COMM, BLOCKING, 0, (old_comm)) \
    X(Comm_disconnect, comm_disconnect, 331, OTHER, 15, FREE_COMM, BLOCKING, 0, (old_comm)) \
    X(Comm_set_name, comm_set_name, 332, OTHER, 15, NAME, BLOCKING, 0, (comm, name)) \
    X(Comm_set_info, comm_set_info, 333, OTHER, 15, PLAIN, BLOCKING, 0, (comm, info)) \
    X(Open_port, open_port, 334, OTHER, 15, PLAIN, BLOCKING, 0, (info, port)) \
    X(Close_port, close_port, 335, OTHER, 15, PLAIN, BLOCKING, 0, (port)) \
    X(Publish_name, publish_name, 336, OTHER, 15, PLAIN, BLOCKING, 0, (name, info, port)) \
    X(Unpublish_name, unpublish_name, 337, OTHER, 15, PLAIN, BLOCKING, 0, (name, info, port)) \
    X(Lookup_name, lookup_name, 338, OTHER, 15, PLAIN, BLOCKING, 0, (name, info, port)) \
    /* One-sided */ \
    X(Win_create, win_create, 63, RMA, 15, NEW_WINDOW, BLOCKING, OP(CREATE_HANDLE), \
      (buffer, size, unit, info, comm, new_window)) \
    X(Win_create_dynamic, win_create_dynamic, 339, RMA, 15, NEW_WINDOW, BLOCKING, OP(CREATE_HANDLE), \
      (info, comm, new_window)) \
    X(Win_allocate, win_allocate, 340, RMA, 15, NEW_WINDOW, BLOCKING, OP(CREATE_HANDLE_AND_ALLOCATE), \
      (size, unit, info, comm, buffer, new_window)) \
    X(Win_allocate_shared, win_allocate_shared, 341, RMA, 15, NEW_WINDOW, BLOCKING, OP(CREATE_HANDLE_AND_ALLOCATE), \
      (size, unit, info, comm, buffer, new_window)) \
    X(Win_free, win_free, 64, RMA, 15, FREE_WINDOW, BLOCKING, 0, (old_window)) \
    X(Win_set_name, win_set_name, 342, RMA, 15, NAME, BLOCKING, 0, (window, name)) \
    X(Win_set_info, win_set_info, 343, RMA, 15, PLAIN, BLOCKING, 0, (window, info)) \
    X(Win_attach, win_attach, 344, RMA, 15, PLAIN, BLOCKING, 0, (window, buffer, size)) \
    X(Win_detach, win_detach, 345, RMA, 15, PLAIN, BLOCKING, 0, (window, buffer)) \
    X(Put, put, 65, RMA, 17, ACCESS, BLOCKING, RMA_PUT, \
      (buffer, count, type, peer, offset, target_count, target_type, window)) \
    X(Rput, rput, 346, RMA, 17, ACCESS, IMMEDIATE, RMA_PUT, \
      (buffer, count, type, peer, offset, target_count, target_type, window, request)) \
    X(Get, get, 66, RMA, 17, ACCESS, BLOCKING, RMA_GET, \
      (recv_buffer, recv_count, recv_type, peer, offset, target_count, target_type, window)) \
    X(Rget, rget, 347, RMA, 17, ACCESS, IMMEDIATE, RMA_GET, \
      (recv_buffer, recv_count, recv_type, peer, offset, target_count, target_type, window, request)) \
    X(Accumulate, accumulate, 67, RMA, 17, ACCESS, BLOCKING, RMA_ACCUMULATE, \
      (buffer, count, type, peer, offset, target_count, target_type, op, window)) \
    X(Raccumulate, raccumulate, 348, RMA, 17, ACCESS, IMMEDIATE, RMA_ACCUMULATE, \
      (buffer, count, type, peer, offset, target_count, target_type, op, window, request)) \
    X(Get_accumulate, get_accumulate, 172, RMA, 17, ACCESS, BLOCKING, RMA_FETCH, \
      (buffer, count, type, recv_buffer, recv_count, recv_type, peer, offset, target_count, target_type, op, window)) \
    X(Rget_accumulate, rget_accumulate, 349, RMA, 17, ACCESS, IMMEDIATE, RMA_FETCH, \
      (buffer, count, type, recv_buffer, recv_count, recv_type, peer, offset, target_count, target_type, op, window, request)) \
    X(Fetch_and_op, fetch_and_op, 184, RMA, 17, ACCESS, BLOCKING, RMA_FETCH, \
      (buffer, recv_buffer, type, peer, offset, op, window)) \
    X(Compare_and_swap, compare_and_swap, 185, RMA, 17, ACCESS, BLOCKING, RMA_SWAP, \
      (buffer, expected, recv_buffer, type, peer, offset, window)) \
    X(Win_fence, win_fence, 68, RMA, 17, EPOCH, BLOCKING, SYNC_FENCE, (hints, window)) \
    X(Win_lock, win_lock, 74, RMA, 15, EPOCH, BLOCKING, SYNC_LOCK, (lock, peer, hints, window)) \
    X(Win_lock_all, win_lock_all, 350, RMA, 15, EPOCH, BLOCKING, SYNC_LOCK, (hints, window)) \
    X(Win_unlock, win_unlock, 75, RMA, 15, EPOCH, BLOCKING, SYNC_UNLOCK, (peer, window)) \
    X(Win_unlock_all, win_unlock_all, 351, RMA, 15, EPOCH, BLOCKING, SYNC_UNLOCK, (window)) \
    X(Win_flush, win_flush, 186, RMA, 15, EPOCH, BLOCKING, SYNC_FLUSH, (peer, window)) \
    X(Win_flush_all, win_flush_all, 187, RMA, 15, EPOCH, BLOCKING, SYNC_FLUSH, (window)) \
    X(Win_flush_local, win_flush_local, 188, RMA, 15, EPOCH, BLOCKING, SYNC_FLUSH, \
      (peer, window)) \
    X(Win_flush_local_all, win_flush_local_all, 189, RMA, 15, EPOCH, BLOCKING, SYNC_FLUSH, \
      (window)) \
    X(Win_sync, win_sync, 352, RMA, 15, EPOCH, BLOCKING, SYNC_MEMORY, (window)) \
    X(Win_post, win_post, 71, RMA, 15, EPOCH, BLOCKING, SYNC_POST, (group, hints, window)) \
    X(Win_start, win_start, 69, RMA, 15, EPOCH, BLOCKING, SYNC_START, (group, hints, window)) \
    X(Win_complete, win_complete, 70, RMA, 15, EPOCH, BLOCKING, SYNC_COMPLETE, (window)) \
    X(Win_wait, win_wait, 72, RMA, 8, EPOCH, BLOCKING, SYNC_WAIT, (window)) \
    X(Win_test, win_test, 73, RMA, 8, EPOCH, POLLING, SYNC_WAIT, (window, flag)) \
    /* Files */ \
    X(File_open, file_open, 141, IO, 12, OPEN, BLOCKING, 0, (comm, name, access, info, new_file)) \
    X(File_close, file_close, 142, IO, 12, CLOSE, BLOCKING, 0, (old_file)) \
    X(File_delete, file_delete, 353, IO, 12, DELETE, BLOCKING, 0, (name, info)) \
    X(File_seek, file_seek, 354, IO, 12, SEEK, BLOCKING, 0, (file, offset, whence)) \
    X(File_seek_shared, file_seek_shared, 355, IO, 12, SEEK, BLOCKING, IO_SHARED, \
      (file, offset, whence)) \
    X(File_sync, file_sync, 356, IO, 12, TRANSFER, BLOCKING, IO_FLUSH | IO_ALL, (file)) \
    X(File_set_size, file_set_size, 357, IO, 12, METADATA, BLOCKING, 0, (file, size)) \
    X(File_get_size, file_get_size, 358, IO, 12, METADATA, BLOCKING, 0, (file, size)) \
    X(File_preallocate, file_preallocate, 359, IO, 12, METADATA, BLOCKING, 0, (file, size)) \
    X(File_set_view, file_set_view, 360, IO, 12, METADATA, BLOCKING, 0, \
      (file, offset, type, target_type, name, info)) \
    X(File_set_info, file_set_info, 361, IO, 12, METADATA, BLOCKING, 0, (file, info)) \
    X(File_set_atomicity, file_set_atomicity, 362, IO, 12, METADATA, BLOCKING, 0, (file, level)) \
    X(File_get_position_shared, file_get_position_shared, 363, IO, 12, METADATA, BLOCKING, 0, \
      (file, offset)) \
    X(File_read, file_read, 143, IO, 12, TRANSFER, BLOCKING, IO_READ, \
      (file, buffer, count, type, status)) \
    X(File_iread, file_iread, 364, IO, 12, TRANSFER, IMMEDIATE, IO_READ, \
      (file, buffer, count, type, request)) \
    X(File_read_at, file_read_at, 147, IO, 12, TRANSFER, BLOCKING, IO_READ, \
      (file, offset, buffer, count, type, status)) \
    X(File_iread_at, file_iread_at, 365, IO, 12, TRANSFER, IMMEDIATE, IO_READ, \
      (file, offset, buffer, count, type, request)) \
    X(File_read_all, file_read_all, 144, IO, 12, TRANSFER, BLOCKING, IO_READ | IO_ALL, \
      (file, buffer, count, type, status)) \
    X(File_iread_all, file_iread_all, 366, IO, 12, TRANSFER, IMMEDIATE, IO_READ | IO_ALL, \
      (file, buffer, count, type, request)) \
    X(File_read_all_begin, file_read_all_begin, 197, IO, 12, TRANSFER, IMMEDIATE, IO_READ | IO_ALL, \
      (file, buffer, count, type)) \
    X(File_read_all_end, file_read_all_end, 198, IO, 12, SPLIT_END, BLOCKING, 0, \
      (file, buffer, status)) \
    X(File_read_at_all, file_read_at_all, 148, IO, 12, TRANSFER, BLOCKING, IO_READ | IO_ALL, \
      (file, offset, buffer, count, type, status)) \
    X(File_iread_at_all, file_iread_at_all, 367, IO, 12, TRANSFER, IMMEDIATE, IO_READ | IO_ALL, \
      (file, offset, buffer, count, type, request)) \
    X(File_read_at_all_begin, file_read_at_all_begin, 201, IO, 12, TRANSFER, IMMEDIATE, IO_READ | IO_ALL, \
      (file, offset, buffer, count, type)) \
    X(File_read_at_all_end, file_read_at_all_end, 202, IO, 12, SPLIT_END, BLOCKING, 0, \
      (file, buffer, status)) \
    X(File_read_shared, file_read_shared, 206, IO, 12, TRANSFER, BLOCKING, IO_READ, \
      (file, buffer, count, type, status)) \
    X(File_iread_shared, file_iread_shared, 368, IO, 12, TRANSFER, IMMEDIATE, IO_READ, \
      (file, buffer, count, type, request)) \
    X(File_read_ordered, file_read_ordered, 203, IO, 12, TRANSFER, BLOCKING, IO_READ | IO_ALL, \
      (file, buffer, count, type, status)) \
    X(File_read_ordered_begin, file_read_ordered_begin, 204, IO, 12, TRANSFER, IMMEDIATE, IO_READ | IO_ALL, \
      (file, buffer, count, type)) \
    X(File_read_ordered_end, file_read_ordered_end, 205, IO, 12, SPLIT_END, BLOCKING, 0, \
      (file, buffer, status)) \
    X(File_write, file_write, 145, IO, 12, TRANSFER, BLOCKING, IO_WRITE, \
      (file, buffer, count, type, status)) \
    X(File_iwrite, file_iwrite, 369, IO, 12, TRANSFER, IMMEDIATE, IO_WRITE, \
      (file, buffer, count, type, request)) \
    X(File_write_at, file_write_at, 149, IO, 12, TRANSFER, BLOCKING, IO_WRITE, \
      (file, offset, buffer, count, type, status)) \
    X(File_iwrite_at, file_iwrite_at, 370, IO, 12, TRANSFER, IMMEDIATE, IO_WRITE, \
      (file, offset, buffer, count, type, request)) \
    X(File_write_all, file_write_all, 146, IO, 12, TRANSFER, BLOCKING, IO_WRITE | IO_ALL, \
      (file, buffer, count, type, status)) \
    X(File_iwrite_all, file_iwrite_all, 371, IO, 12, TRANSFER, IMMEDIATE, IO_WRITE | IO_ALL, \
      (file, buffer, count, type, request)) \
    X(File_write_all_begin, file_write_all_begin, 195, IO, 12, TRANSFER, IMMEDIATE, IO_WRITE | IO_ALL, \
      (file, buffer, count, type)) \
    X(File_write_all_end, file_write_all_end, 196, IO, 12, SPLIT_END, BLOCKING, 0, \
      (file, buffer, status)) \
    X(File_write_at_all, file_write_at_all, 150, IO, 12, TRANSFER, BLOCKING, IO_WRITE | IO_ALL, \
      (file, offset, buffer, count, type, status)) \
    X(File_iwrite_at_all, file_iwrite_at_all, 372, IO, 12, TRANSFER, IMMEDIATE, IO_WRITE | IO_ALL, \
      (file, offset, buffer, count, type, request)) \
    X(File_write_at_all_begin, file_write_at_all_begin, 199, IO, 12, TRANSFER, IMMEDIATE, IO_WRITE | IO_ALL, \
      (file, offset, buffer, count, type)) \
    X(File_write_at_all_end, file_write_at_all_end, 200, IO, 12, SPLIT_END, BLOCKING, 0, \
      (file, buffer, status)) \
    X(File_write_shared, file_write_shared, 210, IO, 12, TRANSFER, BLOCKING, IO_WRITE, \
      (file, buffer, count, type, status)) \
    X(File_iwrite_shared, file_iwrite_shared, 373, IO, 12, TRANSFER, IMMEDIATE, IO_WRITE, \
      (file, buffer, count, type, request)) \
    X(File_write_ordered, file_write_ordered, 207, IO, 12, TRANSFER, BLOCKING, IO_WRITE | IO_ALL, \
      (file, buffer, count, type, status)) \
    X(File_write_ordered_begin, file_write_ordered_begin, 208, IO, 12, TRANSFER, IMMEDIATE, IO_WRITE | IO_ALL, \
      (file, buffer, count, type)) \
    X(File_write_ordered_end, file_write_ordered_end, 209, IO, 12, SPLIT_END, BLOCKING, 0, \
      (file, buffer, status))

/* Open MPI 4 has these under the prefix MPIX_. */
#define MPI_PERSISTENT_COLLECTIVES(X) \
    X(Barrier_init, barrier_init, 305, COLL, 13, COLLECTIVE, PERSISTENT, OP(BARRIER), \
      (comm, info, request)) \
    X(Bcast_init, bcast_init, 306, COLL, 13, COLLECTIVE, PERSISTENT, OP(BCAST), \
      (buffer, count, type, root, comm, info, request)) \
    X(Gather_init, gather_init, 307, COLL, 13, COLLECTIVE, PERSISTENT, OP(GATHER), \
      (buffer, count, type, recv_buffer, recv_count, recv_type, root, comm, info, request)) \
    X(Gatherv_init, gatherv_init, 308, COLL, 13, COLLECTIVE, PERSISTENT, OP(GATHERV), \
      (buffer, count, type, recv_buffer, recv_counts, recv_displs, recv_type, root, comm, info, request)) \
    X(Scatter_init, scatter_init, 309, COLL, 13, COLLECTIVE, PERSISTENT, OP(SCATTER), \
      (buffer, count, type, recv_buffer, recv_count, recv_type, root, comm, info, request)) \
    X(Scatterv_init, scatterv_init, 310, COLL, 13, COLLECTIVE, PERSISTENT, OP(SCATTERV), \
      (buffer, counts, displs, type, recv_buffer, recv_count, recv_type, root, comm, info, request)) \
    X(Allgather_init, allgather_init, 311, COLL, 13, COLLECTIVE, PERSISTENT, OP(ALLGATHER), \
      (buffer, count, type, recv_buffer, recv_count, recv_type, comm, info, request)) \
    X(Allgatherv_init, allgatherv_init, 312, COLL, 13, COLLECTIVE, PERSISTENT, OP(ALLGATHERV), \
      (buffer, count, type, recv_buffer, recv_counts, recv_displs, recv_type, comm, info, request)) \
    X(Alltoall_init, alltoall_init, 313, COLL, 13, COLLECTIVE, PERSISTENT, OP(ALLTOALL), \
      (buffer, count, type, recv_buffer, recv_count, recv_type, comm, info, request)) \
    X(Alltoallv_init, alltoallv_init, 314, COLL, 13, COLLECTIVE, PERSISTENT, OP(ALLTOALLV), \
      (buffer, counts, displs, type, recv_buffer, recv_counts, recv_displs, recv_type, comm, info, request)) \
    X(Alltoallw_init, alltoallw_init, 315, COLL, 13, COLLECTIVE, PERSISTENT, OP(ALLTOALLW), \
      (buffer, counts, displs, types, recv_buffer, recv_counts, recv_displs, recv_types, comm, info, request)) \
    X(Reduce_init, reduce_init, 316, COLL, 13, COLLECTIVE, PERSISTENT, OP(REDUCE), \
      (buffer, recv_buffer, count, type, op, root, comm, info, request)) \
    X(Allreduce_init, allreduce_init, 317, COLL, 13, COLLECTIVE, PERSISTENT, OP(ALLREDUCE), \
      (buffer, recv_buffer, count, type, op, comm, info, request)) \
    X(Reduce_scatter_init, reduce_scatter_init, 318, COLL, 13, COLLECTIVE, PERSISTENT, OP(REDUCE_SCATTER), \
      (buffer, recv_buffer, counts, type, op, comm, info, request)) \
    X(Reduce_scatter_block_init, reduce_scatter_block_init, 319, COLL, 13, COLLECTIVE, PERSISTENT, OP(REDUCE_SCATTER_BLOCK), \
      (buffer, recv_buffer, count, type, op, comm, info, request)) \
    X(Scan_init, scan_init, 320, COLL, 13, COLLECTIVE, PERSISTENT, OP(SCAN), \
      (buffer, recv_buffer, count, type, op, comm, info, request)) \
    X(Exscan_init, exscan_init, 321, COLL, 13, COLLECTIVE, PERSISTENT, OP(EXSCAN), \
      (buffer, recv_buffer, count, type, op, comm, info, request)) \
    X(Neighbor_allgather_init, neighbor_allgather_init, 322, COLL, 13, NEIGHBORS, PERSISTENT, OP(ALLGATHER), \
      (buffer, count, type, recv_buffer, recv_count, recv_type, comm, info, request)) \
    X(Neighbor_allgatherv_init, neighbor_allgatherv_init, 323, COLL, 13, NEIGHBORS, PERSISTENT, OP(ALLGATHERV), \
      (buffer, count, type, recv_buffer, recv_counts, recv_displs, recv_type, comm, info, request)) \
    X(Neighbor_alltoall_init, neighbor_alltoall_init, 324, COLL, 13, NEIGHBORS, PERSISTENT, OP(ALLTOALL), \
      (buffer, count, type, recv_buffer, recv_count, recv_type, comm, info, request)) \
    X(Neighbor_alltoallv_init, neighbor_alltoallv_init, 325, COLL, 13, NEIGHBORS, PERSISTENT, OP(ALLTOALLV), \
      (buffer, counts, displs, type, recv_buffer, recv_counts, recv_displs, recv_type, comm, info, request)) \
    X(Neighbor_alltoallw_init, neighbor_alltoallw_init, 326, COLL, 13, NEIGHBORS, PERSISTENT, OP(ALLTOALLW), \
      (buffer, counts, displs, types, recv_buffer, recv_counts, recv_displs, recv_types, comm, info, request))

#define MPI_4_CALLS(X) \
    X(Isendrecv, isendrecv, 374, P2P, 16, EXCHANGE, IMMEDIATE, 0, \
      (buffer, count, type, peer, tag, recv_buffer, recv_count, recv_type, source, recv_tag, comm, request)) \
    X(Isendrecv_replace, isendrecv_replace, 375, P2P, 16, EXCHANGE, IMMEDIATE, 0, \
      (buffer, count, type, peer, tag, source, recv_tag, comm, request)) \
    X(Comm_idup_with_info, comm_idup_with_info, 376, OTHER, 15, NEW_COMM, IMMEDIATE, AS_COPY, \
      (comm, info, new_comm, request)) \
    X(Comm_create_from_group, comm_create_from_group, 377, OTHER, 15, NEW_COMM, BLOCKING, FROM_MEMBERS, \
      (group, label, info, handler, new_comm)) \
    X(Intercomm_create_from_groups, intercomm_create_from_groups, 378, OTHER, 15, NEW_COMM, BLOCKING, FROM_MEMBERS, \
      (group, leader, remote_group, remote_leader, label, info, handler, new_comm)) \
    X(Psend_init, psend_init, 379, P2P, 10, PLAIN, PERSISTENT, 0, \
      (buffer, size, count, type, peer, tag, comm, info, request)) \
    X(Precv_init, precv_init, 380, P2P, 11, PLAIN, PERSISTENT, 0, \
      (buffer, size, count, type, source, recv_tag, comm, info, request)) \
    X(Pready, pready, 381, P2P, 10, PLAIN, BLOCKING, 0, (first, handle)) \
    X(Pready_range, pready_range, 382, P2P, 10, PLAIN, BLOCKING, 0, (first, last, handle)) \
    X(Pready_list, pready_list, 383, P2P, 10, PLAIN, BLOCKING, 0, (count, indices, handle)) \
    X(Parrived, parrived, 384, P2P, 8, PLAIN, POLLING, 0, (handle, first, flag)) \
    X(Session_init, session_init, 385, OTHER, 15, PLAIN, BLOCKING, 0, (info, handler, handle)) \
    X(Session_finalize, session_finalize, 386, OTHER, 15, PLAIN, BLOCKING, 0, (handle)) \
    X(Request_get_status_all, request_get_status_all, 387, OTHER, 8, PLAIN, POLLING, 0, \
      (count, handle, flag, statuses)) \
    X(Request_get_status_any, request_get_status_any, 388, OTHER, 8, PLAIN, POLLING, 0, \
      (count, handle, indices, flag, status)) \
    X(Request_get_status_some, request_get_status_some, 389, OTHER, 8, PLAIN, POLLING, 0, \
      (count, handle, flag, indices, statuses)) \
    X(Buffer_flush, buffer_flush, 390, OTHER, 8, PLAIN, BLOCKING, 0, (none)) \
    X(Buffer_iflush, buffer_iflush, 391, OTHER, 15, PLAIN, IMMEDIATE, 0, (request)) \
    X(Comm_flush_buffer, comm_flush_buffer, 392, OTHER, 8, PLAIN, BLOCKING, 0, (comm)) \
    X(Comm_iflush_buffer, comm_iflush_buffer, 393, OTHER, 15, PLAIN, IMMEDIATE, 0, \
      (comm, request)) \
    X(Comm_detach_buffer, comm_detach_buffer, 394, OTHER, 8, PLAIN, BLOCKING, 0, \
      (comm, buffer, size)) \
    X(Session_flush_buffer, session_flush_buffer, 395, OTHER, 8, PLAIN, BLOCKING, 0, (handle)) \
    X(Session_iflush_buffer, session_iflush_buffer, 396, OTHER, 15, PLAIN, IMMEDIATE, 0, \
      (handle, request)) \
    X(Session_detach_buffer, session_detach_buffer, 397, OTHER, 8, PLAIN, BLOCKING, 0, \
      (handle, buffer, size))

/* Local functions that weft leaves alone. Other tools' archives hold them, and Extrae numbers them. */
#define MPI_LOCAL_CALLS(X) \
    X(Comm_rank, 19) X(Comm_size, 20) X(Comm_group, 24) X(Comm_remote_group, 26) \
    X(Comm_remote_size, 27) X(Comm_test_inter, 28) X(Comm_compare, 29) X(Cart_shift, 44) \
    X(Cart_coords, 45) X(Cart_get, 46) X(Cart_map, 47) X(Cart_rank, 48) X(Cartdim_get, 50) \
    X(Dims_create, 51) X(Graph_get, 52) X(Graph_map, 53) X(Graph_neighbors, 55) \
    X(Graphdims_get, 56) X(Graph_neighbors_count, 57) X(Topo_test, 58) X(Pack, 76) X(Unpack, 77) \
    X(Op_create, 78) X(Op_free, 79) X(Attr_delete, 81) X(Attr_get, 82) X(Attr_put, 83) \
    X(Group_difference, 84) X(Group_excl, 85) X(Group_free, 86) X(Group_incl, 87) \
    X(Group_intersection, 88) X(Group_rank, 89) X(Group_range_excl, 90) X(Group_range_incl, 91) \
    X(Group_size, 92) X(Group_translate_ranks, 93) X(Group_union, 94) X(Group_compare, 95) \
    X(Keyval_free, 98) X(Keyval_create, 99) X(Error_class, 101) X(Errhandler_create, 102) \
    X(Errhandler_free, 103) X(Errhandler_get, 104) X(Error_string, 105) X(Errhandler_set, 106) \
    X(Get_processor_name, 107) X(Initialized, 108) X(Wtick, 109) X(Wtime, 110) X(Address, 111) \
    X(Buffer_attach, 113) X(Get_count, 118) X(Get_elements, 119) X(Pack_size, 120) \
    X(Test_cancelled, 127) X(Type_commit, 129) X(Type_contiguous, 130) X(Type_extent, 131) \
    X(Type_free, 132) X(Type_hindexed, 133) X(Type_hvector, 134) X(Type_indexed, 135) \
    X(Type_lb, 136) X(Type_size, 137) X(Type_struct, 138) X(Type_ub, 139) X(Type_vector, 140)
/* clang-format on */

#define MPI_CALLS(X) MPI_3_CALLS(X) MPI_PERSISTENT_COLLECTIVES(X) MPI_4_CALLS(X)
