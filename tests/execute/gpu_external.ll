; Each thread of one workgroup scales an element, and stores it at the other end.
define amdgpu_kernel void @mirror(ptr addrspace(1) %from, ptr addrspace(1) %to, i32 %factor) {
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %other = sub i32 3, %thread
  %source = getelementptr i32, ptr addrspace(1) %from, i32 %thread
  %target = getelementptr i32, ptr addrspace(1) %to, i32 %other
  %x = load i32, ptr addrspace(1) %source
  %y = mul i32 %x, %factor
  store i32 %y, ptr addrspace(1) %target
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
