//! A call from the embedder's side: values in and out, and calls that are suspended on the way.

use crate::error::{Result, ensure, error};
use crate::hal::Fence;
use crate::value::Exporter;
use crate::vm::{Entry, Item, Ref};
use crate::{Context, Module, Parameter, Signature, Tensor, Value};
use std::sync::Arc;
use std::task::Poll;

/// What is kept of a call that has been begun, beside the machine's frames.
pub(crate) struct Suspended {
    module: Module,
    function: String,
    inputs: Vec<Value>,
    done: Option<Arc<Fence>>,
}

impl Context {
    /// Starts a call as [`Self::call`] does, but returns [`Poll::Pending`] at each `vm.yield`, however deep, and when a
    /// [native function](crate::NativeModuleBuilder::yielding_function) is not ready. The context then takes no other
    /// call until [`Self::resume`] has brought this one to its end, or it is [abandoned](Self::abandon).
    pub fn begin(&mut self, function: &str, inputs: &[Value]) -> Result<Poll<Vec<Value>>> {
        let (index, module, function) = self.find(function);
        let signature = module.function(function)?;
        signature.check(inputs)?;
        let (arguments, done) = self.arguments(signature, inputs)?;
        self.machine.begin(Entry { module: index, function: signature.function }, arguments);
        self.suspended = Some(Suspended { module, function: function.into(), inputs: inputs.into(), done });
        self.resume()
    }

    /// Goes on with the suspended call, up to its next yield or its results. An error ends the call.
    pub fn resume(&mut self) -> Result<Poll<Vec<Value>>> {
        let call = self.suspended.take().ok_or_else(|| error!("no call is suspended; start one with `begin`"))?;
        let Some(outcome) = self.machine.proceed(&self.linkage, &mut self.device, true).transpose() else {
            self.suspended = Some(call);
            return Ok(Poll::Pending);
        };
        let results = self.results(call.module.function(&call.function)?, &call.inputs, call.done, outcome);
        results.map(Poll::Ready).map_err(|error| self.explain_state(error))
    }

    /// Ends the suspended call, if there is one, and releases all that it holds. What it has stored in globals stays.
    pub fn abandon(&mut self) {
        if self.suspended.take().is_some() {
            self.machine.abandon();
            self.device.budget.cycles.collect();
            self.device.pool.end_call();
        }
    }

    /// The module that a name belongs to, with its place, and the function's name there.
    pub(crate) fn find<'a>(&self, name: &'a str) -> (usize, Module, &'a str) {
        let main = self.linkage.main();
        let in_another = || {
            let (module, function) = name.split_once('.').filter(|_| main.module.function(name).is_err())?;
            Some((self.linkage.modules.iter().find(|linked| linked.module.name() == module)?, function))
        };
        let (linked, function) = (main.index > 0).then(in_another).flatten().unwrap_or((main, name));
        (linked.index, linked.module.clone(), function)
    }

    /// The inputs must fit the signature, which is one of the context's own module.
    pub(crate) fn invoke(&mut self, signature: &Signature, inputs: &[Value]) -> Result<Vec<Value>> {
        self.invoke_in(self.linkage.main().index, signature, inputs)
    }

    pub(crate) fn invoke_in(&mut self, module: usize, signature: &Signature, inputs: &[Value]) -> Result<Vec<Value>> {
        let (arguments, done) = self.arguments(signature, inputs)?;
        let entry = Entry { module, function: signature.function };
        let outcome = self.machine.call(&self.linkage, &mut self.device, entry, arguments);
        self.results(signature, inputs, done, outcome)
    }

    /// Also gives the fence that the function signals, if it takes one.
    fn arguments(&self, signature: &Signature, inputs: &[Value]) -> Result<(Vec<Item>, Option<Arc<Fence>>)> {
        if let Some(call) = &self.suspended {
            return Err(error!("a call of {} is suspended; resume or abandon it first", call.function));
        }
        let mut arguments = inputs.iter().map(|input| input.to_item(signature.packing)).collect::<Result<Vec<_>>>()?;
        let done = signature.takes_fences.then(Arc::<Fence>::default);
        if let Some(done) = &done {
            arguments.extend([Item::Ref(Ref::Null), Item::Ref(Ref::Fence(done.clone()))]);
        }
        Ok((arguments, done))
    }

    fn results(
        &mut self,
        signature: &Signature,
        inputs: &[Value],
        done: Option<Arc<Fence>>,
        outcome: Result<Vec<Item>>,
    ) -> Result<Vec<Value>> {
        self.device.pool.end_call();
        let results = outcome.and_then(|items| {
            done.map_or(Ok(()), |done| done.wait())?;
            let value = |(item, output): (Item, &Parameter)| match item {
                Item::Bits(bits) => Ok(Value::from_bits(bits, output.kind)),
                Item::Ref(held) => {
                    let is_as_recorded = output.shape().is_none() || matches!(held, Ref::View(_));
                    ensure!(is_as_recorded, "the result '{}' is {}, not a tensor", output.name(), held.type_name());
                    Exporter::new(signature.packing).reference(&held)
                }
            };
            items.into_iter().zip(signature.outputs()).map(value).collect()
        });
        self.device.budget.cycles.collect();
        let failed = |error| signature.explain(error, inputs).within(format_args!("{} failed", signature.name()));
        let mut results: Vec<Value> = results.map_err(failed)?;
        self.detach(&mut results, inputs)?;
        Ok(results)
    }

    /// Copies the results that are also the module's state, since a later call may change that in place.
    fn detach(&self, results: &mut [Value], inputs: &[Value]) -> Result<()> {
        for index in 0..results.len() {
            if let Value::List(values) = &mut results[index] {
                self.detach(values, inputs)?;
            }
            let Some(buffer) = results[index].as_tensor().map(Tensor::buffer) else { continue };
            let sharers = |values: &[Value]| {
                let mut count = 0;
                Value::each_tensor(values, &mut |one| {
                    count += usize::from(one.buffer().allocation() == buffer.allocation())
                });
                count
            };
            if buffer.sharers() > 1
                && buffer.is_writable()
                && buffer.sharers() > sharers(results)
                && sharers(inputs) == 0
            {
                let copy = self.device.pool.allocate(buffer.len())?;
                if let Value::Tensor(tensor) = &mut results[index] {
                    tensor.move_to(copy)?;
                }
            }
        }
        Ok(())
    }
}
